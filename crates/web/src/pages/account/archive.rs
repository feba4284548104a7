//! Downloading all that is one's own. It may be large, so it goes through a temporary file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream::try_unfold;
use tokio::sync::OwnedSemaphorePermit;

use crate::problem::Problem;
use crate::session::LoggedIn;
use crate::site::Shared;

const CHUNK: u64 = 64 << 10;

/// A file without a name, which is gone when this is dropped.
type Archive = (File, OwnedSemaphorePermit);

pub(crate) async fn download(State(site): Shared, user: LoggedIn) -> Result<Response, Problem> {
    let permit = Arc::clone(&site.archives).try_acquire_owned().map_err(|_| {
        let message = "Others are downloading their data. Try again in a minute.";
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, message)
    })?;
    let write = move |_: &_, store: &stackbout_ladder::Store| {
        let mut writer =
            BufWriter::new(tempfile::tempfile_in(store.dir()).map_err(Problem::internal)?);
        store.export(user.account.id, &mut writer)?;
        let mut file = writer.into_inner().map_err(Problem::internal)?;
        let length = file.stream_position().map_err(Problem::internal)?;
        file.rewind().map_err(Problem::internal)?;
        Ok((file, length))
    };
    let (file, length) = site.slow(write).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/x-tar"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"stackbout-account.tar\""),
        (header::CONTENT_LENGTH, &length.to_string()),
    ];
    Ok((headers, Body::from_stream(try_unfold((file, permit), next_chunk))).into_response())
}

async fn next_chunk(archive: Archive) -> io::Result<Option<(Vec<u8>, Archive)>> {
    let read = move || {
        let mut chunk = Vec::new();
        (&archive.0).take(CHUNK).read_to_end(&mut chunk)?;
        Ok((!chunk.is_empty()).then_some((chunk, archive)))
    };
    tokio::task::spawn_blocking(read).await?
}
