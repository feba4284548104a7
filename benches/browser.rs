//! The browser's client in headless Chromium. docs/figures.md gives the method.

#![allow(dead_code, unused_imports, reason = "the tests use the rest of the harness")]

#[cfg(unix)]
#[cfg(test)]
#[path = "../tests/commands/browser.rs"]
mod browser;
#[cfg(unix)]
#[cfg(test)]
#[path = "../tests/commands/harness.rs"]
mod harness;
#[cfg(unix)]
#[cfg(test)]
#[path = "../tests/commands/http.rs"]
mod http;
#[cfg(unix)]
#[cfg(test)]
#[path = "../tests/terminal/harness/mod.rs"]
mod terminal;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if std::env::args().any(|argument| argument == "--bench") {
        #[cfg(all(unix, test))]
        measure::all();
    }
}

#[cfg(unix)]
#[cfg(test)]
mod measure {
    use std::thread::sleep;
    use std::time::{Duration, Instant};

    use serde_json::{Value, json};

    use crate::browser::Browser;
    use crate::harness::{Home, Lines, wait_until};
    use crate::http::Served;
    use crate::terminal::relay;

    /// Runs in each page before its own scripts. A board's label changes when it is drawn.
    const PROBE: &str = r##"
        const label = () => document.querySelector("#own canvas")?.ariaLabel ?? "";
        const note = () => label().includes("falling") ? window.playingAt = performance.now() : requestAnimationFrame(note);
        note();
        window.keys = [];
        addEventListener("keydown", (event) => {
          const before = label();
          requestAnimationFrame(() => keys.push(label() !== before && label().includes("falling") ? performance.now() - event.timeStamp : null));
        }, true);"##;

    fn spread(mut times: Vec<f64>) -> String {
        times.sort_by(f64::total_cmp);
        let at = |percent: usize| times[times.len() * percent / 100];
        format!("median {:.1} ms, p99 {:.1} ms of {}", at(50), at(99), times.len())
    }

    fn play(browser: &mut Browser, url: &str) -> f64 {
        browser.open(url);
        if url.contains("room=") {
            browser.wait_for("document.activeElement?.name === 'name'");
            browser.tap("Enter");
        }
        browser.wait_for("window.playingAt");
        browser.eval("playingAt").as_f64().unwrap()
    }

    /// How many keys show in the first frame after them, and when that frame has been drawn.
    fn latency(browser: &mut Browser, keys: &[&str], count: usize, pause: u64) -> String {
        browser.eval("keys.length = 0");
        for key in keys.iter().cycle().take(count) {
            browser.tap(key);
            sleep(Duration::from_millis(pause));
        }
        let times = browser.eval("keys");
        let times: Vec<_> = times.as_array().unwrap().iter().filter_map(Value::as_f64).collect();
        format!("{} of {count} in the next frame; {}", times.len(), spread(times))
    }

    fn frames(browser: &mut Browser) -> String {
        let busy = |browser: &mut Browser| {
            let metrics = browser.call("Performance.getMetrics", json!({}))["metrics"].take();
            let task = metrics.as_array().unwrap().iter().find(|it| it["name"] == "TaskDuration");
            task.unwrap()["value"].as_f64().unwrap()
        };
        browser.call("Performance.enable", json!({"timeDomain": "threadTicks"}));
        browser.eval("window.times = []; requestAnimationFrame(function count(now) { times.push(now); requestAnimationFrame(count) })");
        let before = busy(browser);
        for key in ["ArrowLeft", "ArrowRight"].iter().cycle().take(100) {
            browser.tap(key);
            sleep(Duration::from_millis(100));
        }
        let busy = busy(browser) - before;
        let times: Vec<f64> = serde_json::from_value(browser.eval("times")).unwrap();
        let rate = 1000.0 * (times.len() - 1) as f64 / (times[times.len() - 1] - times[0]);
        format!(
            "{rate:.1} frames a second, {:.1} ms of the page's thread each",
            1000.0 * busy / times.len() as f64
        )
    }

    fn learning(server: &Served) -> Duration {
        let mut person = Lines::connect(&server.game);
        let create = json!({"preset": "league", "players": 1, "max_pieces": 50});
        person.send(json!({"type": "join", "name": "ada", "person": true, "create": create}));
        let request = json!({"name": "ada", "tokens": [person.expect("welcome")["token"]]});
        person.send(json!({"type": "ready"}));
        person.play_on();
        let (start, header) = (Instant::now(), ["Content-Type: application/json"]);
        let claim = server.ask("POST /imitators", &header, &request.to_string()).json();
        let progress = format!("/imitators/{}/progress", claim["id"].as_str().unwrap());
        wait_until("it is learned", || {
            sleep(Duration::from_millis(20));
            server.get(&progress).json().is_null()
        });
        start.elapsed()
    }

    pub(crate) fn all() {
        let home = Home::new();
        // Every second O clears the board.
        let rules = "--pieces O --gravity off --pace free --width 4";
        let room = "--players 1 --turn-time 0 --countdown 0 --grace 0 --no-record";
        let server = Served::start(&home, &format!("{rules} {room}"));
        println!("an imitator from 50 pieces: {:.1?}", learning(&server));
        let mut browser = Browser::start(&home);
        browser.call("Page.enable", json!({}));
        browser.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": PROBE}));

        let mut cold = |site: &str| {
            browser.call("Network.clearBrowserCache", json!({}));
            play(&mut browser, &format!("http://{site}/play?mode=imitate"))
        };
        println!(
            "from the link to a piece: {}",
            spread((0..20).map(|_| cold(&server.site)).collect())
        );
        let (far, _connections) = relay(&server.site, Duration::from_millis(75));
        println!("the same, 150 ms away: {}", spread((0..5).map(|_| cold(&far)).collect()));

        let shifts = ["ArrowLeft", "ArrowRight"];
        for (name, site) in [("on loopback", &server.site), ("150 ms away", &far)] {
            play(&mut browser, &format!("http://{site}/play?room=main"));
            println!("{name}, shifts: {}", latency(&mut browser, &shifts, 300, 45));
            let drops = [shifts[0], "Space", shifts[1], "Space"];
            println!("{name}, drops and shifts: {}", latency(&mut browser, &drops, 200, 110));
            browser.open(&format!("http://{site}/bots"));
        }
        play(&mut browser, &format!("http://{}/play?vs=expert&players=8", server.site));
        println!("eight boards: {}", frames(&mut browser));
    }
}
