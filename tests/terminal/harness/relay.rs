use std::io::Write;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::chunks;

/// A relay to a server, which delays each direction. Gives its address and its connections.
pub(crate) fn relay(server: &str, delay: Duration) -> (String, Receiver<TcpStream>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, server) = (listener.local_addr().unwrap().to_string(), server.to_owned());
    let carry = move |from: &TcpStream, to: &TcpStream| {
        let (from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
        to.set_nodelay(true).unwrap();
        let (sender, delayed) = mpsc::channel();
        thread::spawn(move || chunks(from).try_for_each(|it| sender.send((Instant::now(), it))));
        thread::spawn(move || {
            for (sent, chunk) in delayed {
                thread::sleep(delay.saturating_sub(sent.elapsed()));
                let _ = to.write_all(&chunk);
            }
            let _ = to.shutdown(Shutdown::Both);
        });
    };
    let (sender, connections) = mpsc::channel();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(&server) else { return };
            carry(&client, &server);
            carry(&server, &client);
            let _ = sender.send(client);
        }
    });
    (address, connections)
}
