//! From a key to the changed screen, and the load in between. docs/figures.md gives the method.

#[cfg(target_os = "linux")]
#[path = "../tests/terminal/harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[cfg(test)]
mod harness;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if std::env::args().any(|argument| argument == "--bench") {
        #[cfg(target_os = "linux")]
        measure::all();
        #[cfg(not(target_os = "linux"))]
        eprintln!("this benchmark reads the load from Linux's /proc");
    }
}

#[cfg(target_os = "linux")]
#[cfg(test)]
mod measure {
    use std::time::{Duration, Instant};

    use crate::harness::{Background, Home, LEFT, RIGHT, STILL, Window, relay};

    fn settle(window: &mut Window, time: Duration) {
        let until = Instant::now() + time;
        while window.read(until) {}
    }

    /// From writing a key to reading a screen on which the falling piece has changed.
    fn latency(window: &mut Window, keys: &[&str], count: usize, pause: u64) -> String {
        let ghost = |text: String| text.find('░').map(|at| text[..at].chars().count());
        let mut time = |key: &&str| {
            settle(window, Duration::from_millis(pause));
            let (before, start) = (ghost(window.text()), Instant::now());
            window.send(key);
            window.wait_until("a change", |it| {
                ghost(it.to_owned()).is_some_and(|at| Some(at) != before)
            });
            start.elapsed()
        };
        let mut times: Vec<_> = keys.iter().cycle().take(count).map(&mut time).collect();
        times.sort();
        format!("median {:.1?}, p99 {:.1?} of {count}", times[count / 2], times[count * 99 / 100])
    }

    fn load(window: &mut Window) -> String {
        let tasks = format!("/proc/{}/task", window.child.process_id().unwrap());
        let nanoseconds = || -> f64 {
            let read =
                |task: std::fs::DirEntry| std::fs::read_to_string(task.path().join("schedstat"));
            let stats = std::fs::read_dir(&tasks).unwrap().flatten().flat_map(read);
            stats.map(|stat| stat.split(' ').next().unwrap().parse::<f64>().unwrap()).sum()
        };
        let before = nanoseconds();
        settle(window, Duration::from_secs(10));
        format!("{:.2}% of a core", (nanoseconds() - before) / 1e8)
    }

    pub(crate) fn all() {
        let mut menu = Window::open(&Home::new(), "", &[]);
        menu.wait_for("esc quit");
        println!("the menu: {}", load(&mut menu));
        let mut local = Window::play(&"--vs fahey ".repeat(7));
        local.wait_for_piece();
        println!("eight seats, a piece falling: {}", load(&mut local));
        local.send("p");
        println!("eight seats, paused: {}", load(&mut local));
        let mut local = Window::play(&format!("{STILL} {}", "--vs fahey ".repeat(7)));
        local.wait_for_piece();
        println!("eight seats, shifts: {}", latency(&mut local, &[LEFT, RIGHT], 1000, 10));

        let rules = format!("{STILL} --players 1 --turn-time 0 --pace free --width 4");
        let (_server, address) = Background::server(&rules);
        let (address, _) = relay(&address, Duration::from_millis(75));
        let mut far = Window::play(&format!("--connect {address}"));
        far.wait_for("Press enter");
        far.send("\r");
        far.wait_for_piece();
        println!("150 ms away, shifts: {}", latency(&mut far, &[LEFT, RIGHT], 1000, 10));
        // Each drop is timed up to the next piece's shift, which shows that piece to be there.
        far.send(LEFT);
        let drops = [format!(" {RIGHT}"), format!(" {LEFT}")];
        println!(
            "150 ms away, next piece: {}",
            latency(&mut far, &[&drops[0], &drops[1]], 300, 200)
        );
    }
}
