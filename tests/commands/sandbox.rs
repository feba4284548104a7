//! `--sandbox`. Each test makes its own entries, files and listeners, and every attempt is bounded.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Ended, Home, Running, assert_says};
use crate::programs::{ANSWER, script};
use crate::supervision::running_with;

const ONE_PIECE: &str = "--max-pieces 1 --seed 1 --sandbox";
const ORDINARY_USER: u32 = 54_321;

/// Who runs stackbout.
#[derive(Clone, Copy, Debug)]
enum User {
    Ourselves,
    /// Root takes other ways, so it tests both.
    Ordinary,
}

/// A home for each user that the tests can be.
fn homes() -> Vec<(Home, User)> {
    let own = Home::new();
    let is_root = own.path("").metadata().unwrap().uid() == 0;
    let other = is_root.then(|| (Home::new(), User::Ordinary));
    [(own, User::Ourselves)].into_iter().chain(other).collect()
}

impl User {
    fn command(self, home: &Home, program: &str) -> Command {
        let mut command = home.program(program);
        if let Self::Ordinary = self {
            let owner = format!("{ORDINARY_USER}:{ORDINARY_USER}");
            Running::of(home.program("chown").args(["-hR", &owner, "."])).succeeds();
            command.uid(ORDINARY_USER).gid(ORDINARY_USER).env("PATH", "/usr/bin:/bin");
        }
        command
    }

    /// Through a shell, with the binary as a descriptor, since its folder may be closed to the user.
    fn run(self, home: &Home, arguments: &str) -> Ended {
        let binary = std::fs::File::open(env!("CARGO_BIN_EXE_stackbout")).unwrap();
        let mut shell = self.command(home, "sh");
        shell.args(["-c", &format!("exec /proc/self/fd/0 {arguments}")]).stdin(binary);
        Running::of(shell.env("ORGANISERS_SECRET", "1")).wait()
    }

    fn ok(self, home: &Home, arguments: &str) -> Ended {
        let ended = self.run(home, arguments);
        assert_eq!(ended.status, Some(0), "{self:?}: {}", ended.stderr);
        ended
    }
}

/// A bot that writes, as a line of JSON on standard error, what came of each Python expression.
fn prober(home: &Home, name: &str, attempts: &[(&str, &str)]) {
    let attempts = Value::from_iter(attempts.iter().copied());
    let body = format!(
        "import ctypes, mmap, os, resource, socket\n  \
        def attempt(code):\n    try: return eval(code)\n    except (OSError, ImportError): return 'refused'\n  \
        print(json.dumps({{k: attempt(v) for k, v in {attempts}.items()}}), file=sys.stderr, flush=True)\n  \
        {ANSWER}"
    );
    script(home, name, &body);
}

fn probed(error_output: &str) -> Value {
    let line = error_output.lines().find(|line| line.starts_with('{'));
    serde_json::from_str(line.unwrap_or_else(|| panic!("{error_output}"))).unwrap()
}

#[test]
#[ignore = "needs python3 and bubblewrap"]
fn a_program_has_its_own_folder_and_scratch_and_nothing_of_the_organisers() {
    for (home, user) in homes() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let connect = format!("bool(socket.create_connection(('127.0.0.1', {port}), 5))");
        home.write("secret.txt", "secret");
        home.write("ada/data.txt", "data");
        symlink("../secret.txt", home.path("ada/link")).unwrap();
        let refused = [
            ("beside", "open('secret.txt').read()"),
            ("argument", "open(sys.argv[1]).read()"),
            ("link", "open('ada/link').read()"),
            ("descriptor", "os.pread(7, 6, 0).decode()"),
            ("write own", "open('ada/new', 'w').write('x')"),
            ("write beside", "open('new', 'w').write('x')"),
            ("network", &connect),
            ("environment", "os.environ.get('ORGANISERS_SECRET', 'refused')"),
            ("uncounted file", "os.memfd_create('x')"),
            ("uncounted mapping", "len(mmap.mmap(-1, 4096))"),
        ];
        let command = "solo 'exec:python3 ada/bot.py secret.txt' --max-pieces 1 7<secret.txt";
        prober(&home, "ada/bot.py", &refused);
        let confined = probed(&user.ok(&home, &format!("{command} --sandbox")).stderr);
        let free = probed(&user.ok(&home, command).stderr);
        for (name, _) in refused {
            assert_eq!(confined[name], "refused", "{user:?}: {name}");
            assert_ne!(free[name], "refused", "{user:?}: {name} proves nothing");
        }

        // These are tried only inside.
        let attempts = [
            ("own", "open('ada/data.txt').read()"),
            ("scratch", "open('/tmp/x', 'w').write('x') + open('/dev/shm/y', 'w').write('y')"),
            ("stderr", "open('/dev/stderr', 'w').write('')"),
            ("writable", "[p for p in ['/', '/dev', '/usr', '/etc'] if os.access(p, os.W_OK)]"),
            (
                "processes",
                "sorted(p for p in os.listdir('/proc') if p.isdigit())[:1] + [os.getppid()]",
            ),
            ("count", "sum(p.isdigit() for p in os.listdir('/proc'))"),
            ("supervisor", "os.readlink('/proc/1/fd/0')"),
            ("its limits", "resource.prlimit(1, resource.RLIMIT_CORE)"),
            ("terminal", "[os.getsid(0) == os.getpid(), os.path.exists('/dev/tty')]"),
            ("root", "os.getuid() == 0"),
            ("namespace", "ctypes.CDLL(None).unshare(0)"),
        ];
        prober(&home, "ada/bot.py", &attempts);
        let ended = user.ok(&home, &format!("solo 'exec:python3 ada/bot.py' {ONE_PIECE}"));
        let expected = json!({
            "own": "data", "scratch": 2, "stderr": 0, "writable": [], "processes": ["1", 1],
            "count": 2, "supervisor": "refused", "its limits": "refused",
            "terminal": [true, false], "root": false, "namespace": -1,
        });
        assert_eq!(probed(&ended.stderr), expected, "{user:?}");
    }
}

#[test]
#[ignore = "needs python3 and bubblewrap"]
fn a_program_sees_neither_results_nor_other_entrants_wherever_they_lie() {
    let listing =
        [("files", "sorted(os.path.join(d, f)[2:] for d, _, fs in os.walk('.') for f in fs)")];
    for (home, user) in homes() {
        let seen = |folder: &str, bots: &str| {
            let command = format!("tournament {bots} --games 1 --out {folder} {ONE_PIECE}");
            let notes = user.ok(&home, &command).stderr;
            let logs = home.files_in(&format!("{folder}/errors"));
            (probed(&std::fs::read_to_string(&logs[0]).unwrap())["files"].clone(), notes)
        };
        prober(&home, "class/ada/bot.py", &listing);
        home.write("class/ada/helper.py", "");
        script(&home, "class/bob/bot.py", ANSWER);
        script(&home, "class/ada/eve/bot.py", ANSWER);
        home.write("class/ada/rival.toml", "[weights]\nholes = -1");
        home.write("class/ada/old/tournament.json", "{}");

        let (files, _) = seen(
            "class/ada/cup",
            "'exec:python3 class/ada/bot.py' 'exec:python3 class/ada/eve/bot.py' class/ada/rival.toml",
        );
        assert_eq!(files, json!(["class/ada/bot.py", "class/ada/helper.py"]));

        script(&home, "class/ada/twin.py", ANSWER);
        let (files, notes) = seen(
            "shared",
            "'exec:python3 class/ada/bot.py class/ada/twin.py' 'exec:python3 class/ada/twin.py'",
        );
        assert_eq!(files, json!(["class/ada/bot.py"]));
        assert_says(&notes, &["sees only the files that its command names"]);

        prober(&home, "entries/ada/bot.py", &[("files", "os.listdir('..') + os.listdir('../..')")]);
        script(&home, "entries/bob/bot.py", ANSWER);
        assert_eq!(seen("contest", "--entries entries").0, json!(["ada", "entries"]));
    }
}

#[test]
#[ignore = "needs python3 and bubblewrap"]
fn hitting_a_limit_is_a_forfeit_with_that_reason() {
    let limits = "--sandbox-memory 64 --sandbox-processes 4 --sandbox-scratch 2";
    let start_eight = "import subprocess\n  for n in range(8):\n    \
        try: subprocess.Popen(['sleep', '30'])\n    except OSError: print('stopped at', n, file=sys.stderr, flush=True); break";
    let hold = "[subprocess.Popen([sys.executable, '-c', 'x = b\"x\" * 30_000_000; print(); input()'], stdin=-1, stdout=-1) for _ in range(3)]";
    let cases = [
        ("x = b'x' * 100_000_000".to_owned(), "limit of 64 MB of memory"),
        (format!("import subprocess; held = {hold}; [it.stdout.read(1) for it in held]"), "limit of 64 MB of memory"),
        (start_eight.to_owned(), "limit of 4 processes"),
        (
            "import threading; [threading.Thread(target=time.sleep, args=[30], daemon=True).start() for _ in range(8)]".to_owned(),
            "limit of 4 processes",
        ),
        (
            "import os; print('wrote', os.write(os.open('/dev/shm/x', 65), bytes(5_000_000)), file=sys.stderr, flush=True)".to_owned(),
            "limit of 2 MB of scratch",
        ),
    ];
    for (home, user) in homes() {
        let solo = format!("solo 'exec:python3 ada/bot.py' {ONE_PIECE} {limits}");
        for (body, reason) in &cases {
            script(&home, "ada/bot.py", &format!("{body}\n  {ANSWER}"));
            let ended = user.run(&home, &solo);
            assert_eq!(ended.status, Some(1), "{user:?}: {body}");
            assert_says(&ended.stderr, &[reason]);
            // Unless it was ended first, the system stopped it at the limit.
            for (said, amount) in [("stopped at", "stopped at 4"), ("wrote", "wrote 2097152")] {
                assert_eq!(
                    ended.stderr.contains(said),
                    ended.stderr.contains(amount),
                    "{}",
                    ended.stderr
                );
            }
        }
        let within = "import subprocess; x = b'x' * 30_000_000; open('/tmp/x', 'wb').write(bytes(1_000_000))\n  \
            [subprocess.Popen(['sleep', '30']) for _ in range(3)]";
        script(&home, "ada/bot.py", &format!("{within}\n  {ANSWER}"));
        user.ok(&home, &solo);

        script(&home, "ada/bot.py", &format!("{}\n  {ANSWER}", cases[0].0));
        let cup = format!(
            "tournament 'exec:python3 ada/bot.py' bcts --games 2 --out cup {ONE_PIECE} {limits}"
        );
        user.ok(&home, &cup);
        let results = std::fs::read_to_string(home.path("cup/results.jsonl")).unwrap();
        assert_eq!(results.matches("limit of 64 MB of memory").count(), 2);
    }
}

#[test]
#[ignore = "needs python3 with venv, and bubblewrap"]
fn a_virtual_environment_works_inside_and_outside_the_folder() {
    for (home, user) in homes() {
        script(&home, "ada/bot.py", &format!("import installed; {ANSWER}"));
        for (folder, options) in [("ada/.venv", "--symlinks"), ("elsewhere", "--copies")] {
            let make = format!(
                "python3 -m venv --without-pip {options} {folder} && cd {folder}/lib/*/site-packages && touch installed.py"
            );
            Running::of(user.command(&home, "sh").args(["-c", &make])).succeeds();
            user.ok(&home, &format!("solo 'exec:{folder}/bin/python ada/bot.py' {ONE_PIECE}"));
        }
        home.write("ada/run", "#!/bin/sh\ncd ada; exec .venv/bin/python bot.py");
        std::fs::set_permissions(home.path("ada/run"), PermissionsExt::from_mode(0o755)).unwrap();
        user.ok(&home, "check exec:ada/run --sandbox");
    }
}

#[test]
#[ignore = "needs python3 and bubblewrap"]
fn a_confined_program_leaves_nothing_running_and_is_not_told_the_seed() {
    for (home, user) in homes() {
        let mark = home.path("left-behind").display().to_string();
        let leave = format!(
            "import subprocess; subprocess.Popen(['{mark}', '30'], executable='sleep', start_new_session=True); {ANSWER}; \
            print(json.dumps(json.loads(input())), file=sys.stderr, flush=True)"
        );
        script(&home, "ada/bot.py", &leave);
        let ended = user.ok(&home, &format!("solo 'exec:python3 ada/bot.py' {ONE_PIECE}"));
        assert_eq!(running_with(&mark), 0);
        let result = probed(&ended.stderr);
        assert_eq!((&result["type"], &result["seed"]), (&json!("result"), &Value::Null));
    }
}

#[test]
fn where_there_is_no_sandbox_nothing_runs() {
    let home = Home::new();
    let program = "'exec:/bin/sh -c \"echo > ran\"'";
    for failing in [false, true] {
        if failing {
            home.write("tools/bwrap", "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1");
            let runnable = PermissionsExt::from_mode(0o755);
            std::fs::set_permissions(home.path("tools/bwrap"), runnable).unwrap();
        }
        for command in ["solo", "check", "tournament --out cup bcts"] {
            let mut command = home.command(&format!("{command} {program} --sandbox"));
            let ended = Running::of(command.env("PATH", home.path("tools"))).wait();
            let cause = if failing { "No permissions" } else { "install the package bubblewrap" };
            assert_says(&ended.stderr, &["cannot set up the sandbox", cause]);
            assert_eq!(ended.status, Some(1));
        }
    }
    assert_says(
        &home.fails(2, &format!("solo {program} --sandbox-memory 64")),
        &["needs --sandbox"],
    );
    assert!(!home.path("ran").exists() && !home.path("cup").exists());
}
