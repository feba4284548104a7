//! What every request passes: limits and origin on the way in, headers and error pages on the way out.

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use crate::Origin;
use crate::http::Connection;
use crate::problem::Problem;
use crate::site::{Shared, Site};
use crate::visitor::text;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A response up to this size fits the socket's own buffer, so it is never refused for others' sake.
const SMALL: u64 = 64 << 10;

pub(crate) async fn guard(State(site): Shared, request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let wants_json = is_api || text(request.headers(), header::ACCEPT) == Some("application/json");
    let mut response = match admit(&site, request, next).await {
        Ok(response) => response,
        Err(problem) if wants_json => problem.json(),
        Err(problem) => problem.page(&site),
    };
    let is_busy = matches!(response.status().as_u16(), 429 | 503);
    let headers = response.headers_mut();
    let fixed = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // Under `no-referrer` a browser would hide the origin of our own forms too.
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    // The API reads no cookie, so any page may read it.
    let open = is_api.then_some((header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"));
    let retry = is_busy.then_some((header::RETRY_AFTER, "1"));
    for (name, value) in fixed.into_iter().chain(open).chain(retry) {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn admit(site: &Site, mut request: Request, next: Next) -> Result<Response, Problem> {
    let connection = request.extensions().get::<Connection>().copied();
    let connection = connection.ok_or_else(|| Problem::internal("it has no connection"))?;
    let access = &site.config.access;
    let visitor = access.visitor(connection, request.headers(), site.is_local)?;
    if site.config.https.is_some() && !visitor.origin.is_https {
        return Ok(to_https(&visitor.origin, &request));
    }
    // One page loads several assets, which cost next to nothing.
    let counted = (!request.uri().path().starts_with("/assets/")).then_some(visitor.address);
    let _permit = site.requests.enter(counted).map_err(|_| {
        let message = "Your address asks for more than the server's --request-rate or \
            --connections-per-address allows. Wait a second.";
        Problem::new(StatusCode::TOO_MANY_REQUESTS, message)
    })?;
    if !request.method().is_safe() {
        access.check_origin(&visitor, request.headers(), &[])?;
    }
    request.extensions_mut().insert(visitor);
    let late =
        |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "The request took too long. Try again.");
    let response = timeout(site.patience(), next.run(request)).await.map_err(late)?;
    count_against_queue(site, find_problem(response).await?).await
}

fn to_https(origin: &Origin, request: &Request) -> Response {
    let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
    let origin = origin.to_string().replacen("http", "https", 1);
    Redirect::temporary(&format!("{origin}{path}")).into_response()
}

/// Takes out a handler's problem, or makes one of axum's own refusal.
async fn find_problem(mut response: Response) -> Result<Response, Problem> {
    if let Some(problem) = response.extensions_mut().remove::<Problem>() {
        return Err(problem);
    }
    let status = response.status();
    let kind = response.headers().get(header::CONTENT_TYPE);
    let is_page = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if !status.is_client_error() || is_page {
        return Ok(response);
    }
    let message = match status {
        StatusCode::METHOD_NOT_ALLOWED => "This address does not take that kind of request.".into(),
        StatusCode::PAYLOAD_TOO_LARGE => "What you sent is larger than the server takes.".into(),
        _ => {
            let said = to_bytes(response.into_body(), 1000).await.unwrap_or_default();
            format!("The request cannot be read. {}", String::from_utf8_lossy(&said))
        }
    };
    Err(Problem::new(status, message))
}

/// Bytes that count against `total_queue_size` until they have been sent.
struct Queued(Bytes, #[expect(dead_code, reason = "it holds the count")] OwnedSemaphorePermit);

impl AsRef<[u8]> for Queued {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

async fn count_against_queue(site: &Site, response: Response) -> Result<Response, Problem> {
    let size = response.body().size_hint().lower();
    if size <= SMALL {
        return Ok(response);
    }
    let permit = site.reserve(size)?;
    let (head, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(Problem::internal)?;
    Ok(Response::from_parts(head, Body::from(Bytes::from_owner(Queued(bytes, permit)))))
}
