//! A server with a site, and plain clients for it.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message, WebSocket};

use crate::harness::{Home, PATIENCE, Running};

pub(crate) struct Served {
    pub(crate) process: Running,
    /// `HOST:PORT` of the rooms, and of the site.
    pub(crate) game: String,
    pub(crate) site: String,
    pub(crate) tls: String,
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: Vec<u8>,
}

impl Served {
    pub(crate) fn start(home: &Home, arguments: &str) -> Self {
        let mut process =
            home.start(&format!("serve --listen 127.0.0.1:0 --web 127.0.0.1:0 {arguments}"));
        let scheme = if arguments.contains("--https") { "https" } else { "http" };
        let starts = ["listening on ", &format!("site on {scheme}://"), "TLS on "];
        let lines = starts.map(|start| {
            // Byte by byte, so that the later lines stay in the pipe.
            let (stdout, mut line, mut byte) = (process.child.stdout.as_mut()?, Vec::new(), [0]);
            while stdout.read_exact(&mut byte).is_ok() && byte != *b"\n" {
                line.extend(byte);
            }
            Some(str::from_utf8(&line).ok()?.strip_prefix(start)?.to_owned())
        });
        let [Some(game), Some(site), Some(tls)] = lines else {
            let _ = process.child.kill();
            panic!("{lines:?}; the server said: {}", process.wait().stderr)
        };
        Self { process, game, site, tls }
    }

    pub(crate) fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.site).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    /// `request` is such as `GET /`, and each of `headers` a whole line.
    pub(crate) fn ask(&self, request: &str, headers: &[&str], body: &str) -> Answer {
        let mut text = format!("{request} HTTP/1.1\r\nconnection: close\r\n");
        if !headers.iter().any(|line| line.starts_with("host:")) {
            text += &format!("host: {}\r\n", self.site);
        }
        text.extend(headers.iter().flat_map(|line| [line, "\r\n"]));
        text += &format!("content-length: {}\r\n\r\n{body}", body.len());
        let (mut stream, mut bytes) = (self.connect(), Vec::new());
        stream.write_all(text.as_bytes()).unwrap();
        // A server that refuses a body unread resets the connection after its answer.
        let _ = stream.read_to_end(&mut bytes);
        let end = bytes.windows(4).position(|it| it == b"\r\n\r\n").expect("an answer");
        let head = String::from_utf8(bytes[..end].to_vec()).unwrap();
        Answer { status: head[9..12].parse().unwrap(), head, body: bytes[end + 4..].to_vec() }
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.ask(&format!("GET {path}"), &[], "")
    }

    /// Sends a form.
    pub(crate) fn post(&self, path: &str, headers: &[&str], fields: &str) -> Answer {
        let headers = [headers, &["content-type: application/x-www-form-urlencoded"]].concat();
        self.ask(&format!("POST {path}"), &headers, fields)
    }

    /// Fails with the status of a refusal.
    pub(crate) fn websocket(&self, headers: &[(&'static str, &str)]) -> Result<Frames, u16> {
        self.websocket_at("/ws", headers)
    }

    pub(crate) fn websocket_at(
        &self,
        path: &str,
        headers: &[(&'static str, &str)],
    ) -> Result<Frames, u16> {
        let mut request = format!("ws://{}{path}", self.site).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match tungstenite::client(request, self.connect()) {
            Ok((socket, _)) => Ok(Frames(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(it))) => Err(it.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }
}

impl Answer {
    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"), "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The header with which a browser would send back the cookie that this sets.
    #[track_caller]
    pub(crate) fn cookie(&self) -> String {
        format!("cookie: {}", self.header("set-cookie").unwrap().split(';').next().unwrap())
    }
}

pub(crate) struct Frames(pub(crate) WebSocket<TcpStream>);

impl Frames {
    pub(crate) fn send(&mut self, text: impl ToString) {
        self.0.send(Message::text(text.to_string())).unwrap();
    }

    /// The next message of one of these types. No `error` may come before it.
    #[track_caller]
    pub(crate) fn expect(&mut self, kinds: &[&str]) -> Value {
        loop {
            let Message::Text(text) = self.0.read().unwrap() else { continue };
            let message: Value = serde_json::from_str(&text).unwrap();
            if kinds.iter().any(|kind| message["type"] == *kind) {
                return message;
            }
            assert_ne!(message["type"], "error", "{message}");
        }
    }
}
