//! A way in for the target in `fuzz/`.

use axum::http::{HeaderMap, HeaderValue};

use crate::http::Connection;
use crate::{Access, Origin, session};

/// Takes each line as one of the headers that the site reads by itself.
pub fn read_headers(bytes: &[u8]) {
    let names = ["host", "origin", "x-forwarded-for", "x-forwarded-proto", "cookie"];
    let mut headers = HeaderMap::new();
    for (name, line) in names.into_iter().zip(bytes.split(|byte| *byte == b'\n')) {
        if let Ok(value) = HeaderValue::from_bytes(line) {
            headers.insert(name, value);
        }
    }
    let _ = session::token(&headers);
    let peer = [127, 0, 0, 1].into();
    let access = Access { proxies: vec![peer], ..Access::default() };
    if let Ok(visitor) = access.visitor(Connection { peer, is_tls: false }, &headers, false) {
        let _ = access.check_origin(&visitor, &headers, &[]);
        assert_eq!(visitor.origin.to_string().parse::<Origin>(), Ok(visitor.origin));
    }
}
