//! The program has no way to make it panic, so these run this test binary in a pseudo-terminal.
#![cfg(unix)]

use std::io::Read;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use super::*;

/// Tells the child where to panic.
const WHERE: &str = "STACKBOUT_TEST_PANIC";
const THIS_TEST: &str =
    "terminal::tests::a_panic_on_any_thread_restores_the_terminal_before_it_is_reported";

async fn panic_in(place: &str) {
    let mut terminal = Terminal::take(KeyReleases::Auto).unwrap();
    terminal.draw(Size::ZERO, |_| assert_ne!(place, "drawing", "on purpose")).unwrap();
    std::thread::spawn(|| panic!("on purpose"));
    assert!(matches!(terminal.input().await, Err(TerminalError::Panicked)));
}

#[tokio::test]
async fn a_panic_on_any_thread_restores_the_terminal_before_it_is_reported() {
    if let Ok(place) = std::env::var(WHERE) {
        return panic_in(&place).await;
    }
    for (place, survives) in [("drawing", false), ("elsewhere", true)] {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes = pty.master.get_termios().unwrap();
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["--exact", THIS_TEST, "--nocapture"]);
        command.env(WHERE, place);
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut output = String::new();
        pty.master.try_clone_reader().unwrap().read_to_string(&mut output).unwrap();

        let steps = ["\x1b[?1049h", "\x1b[>31u", "\x1b[<1u", "\x1b[?1049l", "on purpose"];
        let found = steps.map(|step| output.rfind(step));
        assert!(found[0].is_some() && found.is_sorted(), "{output:?}");
        assert_eq!(pty.master.get_termios().unwrap(), modes);
        assert_eq!(child.wait().unwrap().success(), survives, "{output:?}");
    }
}
