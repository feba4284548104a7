//! Chromium, driven through the DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::harness::{Home, PATIENCE, Running, wait_until};

/// One tab. An exception, a console error or a breach of a content security policy fails the test.
pub(crate) struct Browser {
    commands: ChildStdin,
    messages: Receiver<Value>,
    session: Option<Value>,
    sent: u64,
    _process: Running,
}

impl Browser {
    pub(crate) fn start(home: &Home) -> Self {
        // Chromium reads commands on descriptor 3 and answers on 4.
        let script = "exec chromium --headless --no-sandbox --disable-background-networking \
            --disable-component-update --user-data-dir=browser --window-size=1280,900 \
            --remote-debugging-pipe about:blank 3<&0 4>&1 </dev/null >/dev/null";
        let mut process =
            Running::of(home.program("sh").args(["-c", script]).stdin(Stdio::piped()));
        let commands = process.child.stdin.take().unwrap();
        let answers = BufReader::new(process.child.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            for message in answers.split(0).map_while(Result::ok) {
                let _ = sender.send(serde_json::from_slice(&message).unwrap_or_default());
            }
        });

        let mut browser = Self { commands, messages, session: None, sent: 0, _process: process };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser.call("Log.enable", json!({}));
        browser
    }

    /// Any method of the protocol.
    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap_or_else(|error| panic!("during {method}: {error}"))
    }

    fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.sent += 1;
        let mut command = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect("chromium answers");
            let params = &message["params"];
            // A failed request is for the page to handle.
            let is_logged = params["entry"]["level"] == "error";
            let is_fault = message["method"] == "Runtime.exceptionThrown"
                || params["type"] == "error"
                || (is_logged && params["entry"]["source"] != "network");
            assert!(!is_fault, "during {method}: {message}");
            if message["id"] == self.sent {
                let error = message["error"].take();
                return if error.is_null() { Ok(message["result"].take()) } else { Err(error) };
            }
        }
    }

    /// Loads a page afresh, even if only its fragment differs from the last one's.
    pub(crate) fn open(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": "about:blank"}));
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for("location.href !== 'about:blank' && document.readyState === 'complete'");
    }

    /// The value of an expression, or of its promise.
    pub(crate) fn eval(&mut self, script: &str) -> Value {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].take()
    }

    /// The page may be replaced meanwhile, which loses a question.
    pub(crate) fn wait_for(&mut self, condition: &str) {
        let question = json!({"expression": format!("Boolean({condition})")});
        wait_until(condition, || {
            let answer = self.try_call("Runtime.evaluate", question.clone()).unwrap_or_default();
            assert!(answer["exceptionDetails"].is_null(), "{condition}: {answer}");
            answer["result"]["value"] == true
        });
    }

    /// Presses and releases a key, named as in `KeyboardEvent.key`.
    pub(crate) fn press(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key}));
        }
    }

    /// Sends `keyDown` or `keyUp` for a key, named as in `KeyboardEvent.code`.
    pub(crate) fn key(&mut self, kind: &str, code: &str) {
        self.key_at(kind, code, SystemTime::now());
    }

    fn key_at(&mut self, kind: &str, code: &str, time: SystemTime) {
        let seconds = time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs_f64();
        let mut event = json!({"type": kind, "code": code, "key": code, "timestamp": seconds});
        if code == "Enter" {
            (event["text"], event["windowsVirtualKeyCode"]) = ("\r".into(), 13.into());
        }
        self.call("Input.dispatchKeyEvent", event);
    }

    /// Both events bear one time.
    pub(crate) fn tap(&mut self, code: &str) {
        let now = SystemTime::now();
        self.key_at("keyDown", code, now);
        self.key_at("keyUp", code, now);
    }

    /// Types over what is selected, and presses Enter.
    pub(crate) fn enter(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
        self.tap("Enter");
    }

    /// Waits until the element shows, and gives its middle.
    fn find(&mut self, selector: &str) -> Value {
        let element = format!("document.querySelector({})", json!(selector));
        self.wait_for(&format!(
            "{element}?.checkVisibility() && document.readyState === 'complete'"
        ));
        self.eval(&format!(
            "{{ {element}.scrollIntoView({{block: 'nearest'}}); const box = {element}.getBoundingClientRect();
               ({{x: box.x + box.width / 2, y: box.y + box.height / 2}}) }}"
        ))
    }

    pub(crate) fn click(&mut self, selector: &str) {
        let at = self.find(selector);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": at["x"], "y": at["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// In a `select`, whose list a headless browser cannot click.
    pub(crate) fn choose(&mut self, selector: &str, value: &str) {
        self.eval(&format!(
            "Object.assign(document.querySelector({}), {{value: {}}})
                .dispatchEvent(new Event('change', {{bubbles: true}}))",
            json!(selector),
            json!(value)
        ));
    }

    pub(crate) fn touch(&mut self, selector: &str) {
        let at = self.find(selector);
        self.call("Input.dispatchTouchEvent", json!({"type": "touchStart", "touchPoints": [at]}));
        self.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
    }

    pub(crate) fn sees(&mut self, text: &str) {
        self.wait_for(&format!("document.body?.innerText.includes({})", json!(text)));
    }

    pub(crate) fn reload(&mut self) {
        self.eval("window.isOld = true");
        self.call("Page.reload", json!({}));
        self.wait_for("!window.isOld && document.readyState === 'complete'");
    }

    /// Minimises the window, or brings it back.
    pub(crate) fn set_hidden(&mut self, is_hidden: bool) {
        let window = self.call("Browser.getWindowForTarget", json!({}))["windowId"].take();
        let bounds = json!({"windowState": if is_hidden { "minimized" } else { "normal" }});
        self.call("Browser.setWindowBounds", json!({"windowId": window, "bounds": bounds}));
        self.wait_for(&format!("document.hidden === {is_hidden}"));
    }
}
