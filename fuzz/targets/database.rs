#![no_main]

use stackbout_fuzz::{on_disk, patched};
use stackbout_ladder::Store;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(patches: &[u8]) {
    let stored = include_bytes!("../../tests/stored/2/ladder/ladder.db");
    on_disk("ladder.db-wal", b"");
    let folder = on_disk("ladder.db", &patched(stored, patches)).with_file_name("");
    let Ok(store) = Store::open(&folder, Default::default()) else { return };
    let _ = (store.tables(), store.standings(None, 0, 9), store.opponents(None));
    let _ = store.matches(None, None, 9);
    for account in store.accounts().unwrap_or_default() {
        let _ = (store.player(&account.name), store.export(account.id, std::io::sink()));
    }
    let _ = store.rebuild(&|_, _| ());
}
