//! The site's pages and API.

use serde_json::{Value, json};
use stackbout_ladder::{Key, Kind, LadderSettings, MatchResult, Placing, Store};
use stackbout_record::Recording;

use crate::browser::Browser;
use crate::harness::{Home, Lines, assert_says, repository};
use crate::http::Served;

/// A name that HTML, a link or a shell would each act on.
const ODD: &str = "<b>'o'/?#&";
const ODD_IN_LINKS: &str = "%3Cb%3E%27o%27%2F%3F%23%26";
const WEIGHTS: &str = "[weights]\nholes = -4\nlanding_height = -1\n";
const LADDER: &str = "--ladder club --cpu-share 0";

fn recording() -> Vec<u8> {
    std::fs::read(repository("tests/stored/1/match.sbr")).unwrap()
}

/// A ladder on which `ada` and the odd name have played three matches, and the key of `ada`.
fn club(home: &Home) -> Key {
    let store = Store::create(&home.path("club"), LadderSettings::default()).unwrap();
    let [(ada, key), (odd, _)] = ["ada", ODD].map(|it| store.add(it, Kind::Person, None).unwrap());
    let played = Recording::from_bytes(&recording()).unwrap();
    let seats = [ada, odd].into_iter().zip(played.last());
    let seats: Vec<_> = seats.map(|(it, game)| Placing::new(it.id, it.version, game)).collect();
    let result = || MatchResult::new(Default::default(), seats.clone(), Some(recording())).unwrap();
    store.record(&[result(), result(), result()]).unwrap();
    key
}

/// Every address on this site that a page links to.
fn links(page: &str) -> Vec<String> {
    let values = ["href=\"", "src=\""].into_iter().flat_map(|start| page.split(start).skip(1));
    let links = values.map(|rest| rest.split(['"', '#']).next().unwrap().replace("&amp;", "&"));
    links.filter(|link| !link.is_empty() && !link.starts_with('?')).collect()
}

/// Follows every link from the front page, and returns the addresses.
fn visit_all(server: &Served, headers: &[&str]) -> Vec<String> {
    let mut found = vec!["/".to_owned()];
    let mut visited = 0;
    while let Some(path) = found.get(visited).cloned() {
        visited += 1;
        assert!(path.starts_with('/') && !path.starts_with("//"), "{path} is elsewhere");
        let answer = server.ask(&format!("GET {path}"), headers, "");
        assert_eq!(answer.status, 200, "{path}");
        assert!(
            answer.header("content-security-policy").unwrap().starts_with("default-src 'none'")
        );
        if answer.header("content-type").unwrap().starts_with("text/html") {
            assert!(!answer.text().contains("<b>"), "{path} has a name as HTML");
            for link in links(answer.text()) {
                if !found.contains(&link) {
                    found.push(link);
                }
            }
        }
    }
    found
}

fn first_secret(page: &str) -> &str {
    let start = page.find("sbk_").expect("a secret");
    page[start..].split('<').next().unwrap()
}

#[test]
fn without_a_ladder_the_site_has_rooms_and_links_to_nothing_else() {
    let home = Home::new();
    let server = Served::start(&home, "");
    let mut host = Lines::connect(&server.game);
    host.send(json!({"type": "join", "name": ODD, "room": ODD, "create": {}}));
    host.expect("welcome");
    assert!(visit_all(&server, &[]).contains(&format!("/rooms/{ODD_IN_LINKS}")));
    assert_says(server.get("/bots").text(), &[&server.game, &format!("ws://{}/ws", server.site)]);
    let rooms = server.get("/api/rooms?offset=1").json();
    assert_eq!((&rooms["total"], &rooms["rooms"][0]["name"]), (&json!(2), &json!("main")));
    for path in ["/standings", "/login", "/api/standings"] {
        let answer = server.get(path);
        assert_eq!(answer.status, 404);
        assert_says(answer.text(), &["--ladder"]);
    }
}

#[test]
fn every_link_of_a_ladder_leads_somewhere() {
    let home = Home::new();
    let key = club(&home);
    let server = Served::start(&home, &format!("{LADDER} --sign-up"));
    let cookie = server.post("/login", &[], &format!("key={}", key.expose())).cookie();
    let found = visit_all(&server, &[&cookie]);
    let odd = format!("/players/{ODD_IN_LINKS}");
    for path in [&odd, "/matches/3", "/api/matches/3/recording", "/rooms/main", "/signup"] {
        assert!(found.iter().any(|it| it == path), "{path} is not among {found:?}");
    }
    for path in
        ["/players/nobody", "/matches/4", "/matches/x", "/rooms/x", "/standings?page=9", "/x"]
    {
        let answer = server.get(path);
        assert_eq!(answer.status, 404, "{path}");
        assert_says(answer.text(), &["<h1>Not found</h1>"]);
    }
}

#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    let manual = include_str!("../../docs/site.md");
    for key in keys.split(' ') {
        assert!(object.get(key).is_some(), "no `{key}` in {object}");
    }
    for key in object.as_object().unwrap().keys() {
        assert!(manual.contains(&format!("`{key}`")), "docs/site.md lacks `{key}`");
    }
}

#[test]
fn the_api_keeps_its_keys_and_pages() {
    let home = Home::new();
    club(&home);
    let server = Served::start(&home, LADDER);
    let get = |path: &str| server.get(&format!("/api/{path}")).json();

    let standings = get("standings");
    assert_eq!(standings, home.json("ladder standings --dir club"));
    assert_keys(&standings, "rules total standings");
    let best = &standings["standings"][0];
    assert_keys(best, "rank name kind owner rating deviation provisional games wins");
    assert_eq!(get("standings?offset=1&limit=1")["standings"], json!([standings["standings"][1]]));
    assert_keys(&get("tables")["tables"][0], "rules matches default");
    assert_keys(&get("opponents")["opponents"][0], "name kind owner rating deviation provisional");

    let player = get(&format!("players/{ODD_IN_LINKS}"));
    assert_keys(&player, "name kind owner hosted version created ratings bots imitator placements");
    let rating = &player["ratings"][0];
    assert_keys(rating, "rules rank rating deviation provisional games wins history style");
    assert_keys(&rating["history"][2], "game match time rating deviation version");
    assert_keys(
        &rating["style"],
        "pieces pps apm attack_per_piece stack_height holds spins line_shares",
    );

    let page = get("matches?player=ada&limit=2");
    assert_keys(&page, "matches next");
    let newest = &page["matches"][0];
    assert_keys(newest, "id rules ended duration_ms recorded standings");
    let seat =
        "name kind seat place ending pieces lines attack score version rating deviation change";
    assert_keys(&newest["standings"][0], seat);
    assert_eq!(*newest, get("matches/3"));
    let rest = get(&format!("matches?player=ada&limit=2&before={}", page["next"]));
    assert_eq!((&rest["matches"][0]["id"], &rest["next"]), (&json!(1), &Value::Null));
    assert_eq!(server.get("/api/matches/1/recording").body, recording());

    for (path, status) in
        [("matches?limit=501", 400), ("matches?before=x", 400), ("matches/9", 404), ("x", 404)]
    {
        let answer = server.get(&format!("/api/{path}"));
        assert_eq!((answer.status, answer.json()["error"].is_string()), (status, true), "{path}");
    }
}

#[test]
fn an_account_from_sign_up_to_deletion_leaves_no_secret_in_the_log() {
    let home = Home::new();
    let mut server = Served::start(&home, &format!("{LADDER} --sign-up --log trace"));
    let welcome = server.post("/signup", &[], "name=ada&imitate=on");
    assert_says(welcome.header("set-cookie").unwrap(), &["HttpOnly", "SameSite=Lax"]);
    assert_eq!(server.get("/api/players/ada").json()["imitate"], true);
    assert_says(server.post("/signup", &[], "name=ADA").text(), &["looks like", "value=\"ADA\""]);

    let replaced = server.post("/account", &[&welcome.cookie()], "do=replace_key");
    let upload = |page: &str, name: &str, file: &str| {
        let key = format!("authorization: Bearer {}", first_secret(page));
        server.ask(&format!("PUT /api/bots/{name}"), &[&key], file)
    };
    assert_eq!(upload(welcome.text(), "low", WEIGHTS).status, 401);
    assert_eq!(server.post("/account", &[&welcome.cookie()], "do=withdraw").status, 401);
    assert_eq!(upload(replaced.text(), "low", WEIGHTS).json()["version"], 1);
    assert_eq!(upload(replaced.text(), "low", "no weights").status, 400);

    let made = server.post("/account", &[&replaced.cookie()], "do=make_link");
    let link = format!("/login/{}", first_secret(made.text()));
    assert_eq!(server.get(&link).status, 200);
    let cookie = server.post(&link, &[], "").cookie();
    assert_eq!(server.post(&link, &[], "").status, 401);

    let archive = server.post("/account/download", &[&cookie], "").body;
    assert_says(&String::from_utf8_lossy(&archive), &["ustar", WEIGHTS]);
    for fields in ["do=delete&name=bob", "do=delete_bot&name=ada"] {
        assert_eq!(server.post("/account", &[&cookie], fields).status, 400, "{fields}");
    }
    assert_eq!(server.post("/account", &[&cookie], "do=delete&name=ada").status, 200);
    assert_eq!(server.get("/players/low").status, 404);
    assert_eq!(server.ask("GET /account", &[&cookie], "").header("location"), Some("/login"));

    server.process.child.kill().unwrap();
    assert!(!server.process.wait().stderr.contains("sbk_"));
}

#[test]
fn forms_are_closed_to_other_sites_and_keys_to_plain_networks() {
    let home = Home::new();
    let login = format!("key={}", club(&home).expose());
    let server = Served::start(&home, &format!("{LADDER} --proxy 127.0.0.1 --upload-size 1024"));
    let cookie = server.post("/login", &[], &login).cookie();
    for other in ["origin: https://other.example.org", "sec-fetch-site: cross-site"] {
        assert_eq!(server.post("/account", &[&cookie, other], "do=agree").status, 403);
        assert_eq!(server.post("/login", &[other], &login).status, 403);
    }
    assert_eq!(server.get("/api/players/ada").json()["imitate"], false);
    assert_eq!(server.post("/signup", &[], "name=bob").status, 400);
    assert_eq!(server.ask("PUT /account/bots/big", &[&cookie], &"#".repeat(1025)).status, 413);

    let remote = "x-forwarded-for: 192.0.2.1";
    assert_eq!(server.ask("GET /login", &[remote], "").status, 403);
    let secure = server.post("/login", &[remote, "x-forwarded-proto: https"], &login);
    assert_says(secure.header("set-cookie").unwrap(), &["; Secure"]);

    server.post("/logout", &[&cookie], "");
    assert_eq!(server.ask("GET /account", &[&cookie], "").status, 303);
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_browser_signs_up_uploads_replays_and_watches() {
    let home = Home::new();
    club(&home);
    let server = Served::start(&home, &format!("{LADDER} --sign-up --bot-speed 20 --https"));
    let mut browser = Browser::start(&home);
    browser.call("Security.setIgnoreCertificateErrors", json!({"ignore": true}));
    let url = |path: &str| format!("https://{}{path}", server.site);

    browser.open(&url("/signup"));
    browser.eval("document.forms[0].elements.name.value = 'cy'; document.forms[0].requestSubmit()");
    browser.sees("Save this key");
    browser.open(&url("/account"));
    browser.eval(&format!(
        "const [form, files] = [document.forms.upload, new DataTransfer()];
         files.items.add(new File([{}], 'low.toml'));
         [form.elements.name.value, form.elements.file.files] = ['low', files.files];
         form.requestSubmit()",
        json!(WEIGHTS)
    ));
    browser.sees("version 1, played by the server");

    browser.open(&url("/matches/1?move=2"));
    browser.wait_for("document.querySelector('#replay input')?.value === '2'");
    browser.press("ArrowRight");
    browser.wait_for("location.search === '?move=3'");
    assert_eq!(browser.eval("document.querySelectorAll('.sb-name')[1].textContent"), ODD);

    browser.open(&url("/bots"));
    home.write(
        "bot.py",
        browser.eval("document.getElementById('example').textContent").as_str().unwrap(),
    );
    home.ok("check 'exec:python3 bot.py'");
    browser.open(&url("/rooms/main"));
    browser.sees("Waiting for 2 more");
    let play = |bot: &str| home.start(&format!("bot {bot} --matches 1 --connect {}", server.tls));
    let bots = ["'exec:python3 bot.py'", "bcts --name '<i>'"].map(play);
    browser.sees("1.\u{a0}<i>");
    assert_eq!(browser.eval("document.querySelectorAll('#boards canvas').length"), 2);
    for bot in bots {
        bot.succeeds();
    }

    let phone = json!({"width": 340, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    for path in ["/", "/standings", "/players/ada", "/matches/1", "/bots", "/account"] {
        browser.open(&url(path));
        assert_eq!(
            browser.eval("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{path}"
        );
    }
}
