use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};

/// What a command's log is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Logging {
    /// A record of what happened when.
    Server,
    Warnings,
    /// A line on standard error would tear the screen.
    Off,
}

/// Logs to standard error until the guard is dropped.
pub(crate) fn start(level: Option<LevelFilter>, logging: Logging) -> WorkerGuard {
    // Lines are dropped rather than waited for, so a log that nobody reads stops no match.
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(10_000)
        .lossy(true)
        .finish(std::io::stderr());
    let log = tracing_subscriber::fmt().with_writer(writer).with_target(false);
    match logging {
        Logging::Server => log.with_max_level(level.unwrap_or(LevelFilter::INFO)).init(),
        Logging::Warnings => {
            log.with_max_level(level.unwrap_or(LevelFilter::WARN)).without_time().init()
        }
        Logging::Off => log.with_max_level(level.unwrap_or(LevelFilter::OFF)).init(),
    }
    guard
}
