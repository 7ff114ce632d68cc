//! The threads that all sessions share, and the clock that fake timers cannot touch.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use glasstty_process::SpawnError;
use parking_lot::Mutex;
use tokio::runtime::Builder;
pub use tokio::runtime::Runtime;
use tokio::sync::SetOnce;

use crate::error::{Error, Result};

/// A flood keeps one thread busy, so there are always two.
const THREADS: std::ops::RangeInclusive<usize> = 2..=4;
/// Longer than any wait, and short enough to add to an `Instant`.
const FOR_EVER: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The least busy of a few runtimes, each with one thread. A session keeps to one, since waking a second thread to
/// share a small task costs more than the task.
///
/// They start on first use. A failure is not remembered, so a later call can succeed.
pub fn least_busy() -> Result<&'static Runtime> {
    static RUNTIMES: Mutex<Vec<&'static Runtime>> = Mutex::new(Vec::new());
    static WANTED: LazyLock<usize> = LazyLock::new(|| {
        std::thread::available_parallelism().map_or(0, usize::from).clamp(*THREADS.start(), *THREADS.end())
    });
    let mut runtimes = RUNTIMES.lock();
    while runtimes.len() < *WANTED {
        let build = || {
            Builder::new_multi_thread()
                .worker_threads(1)
                .max_blocking_threads(2)
                .thread_name("glasstty")
                .enable_all()
                .build()
        };
        // tokio panics when it cannot start a thread.
        let built = match std::panic::catch_unwind(build) {
            Ok(built) => built.map_err(SpawnError::from),
            Err(_) => Err(SpawnError::out_of_processes()),
        };
        let runtime = built.map_err(|cause| Error::spawn("glasstty's threads", &cause))?;
        runtimes.push(Box::leak(Box::new(runtime)));
    }
    Ok(runtimes.iter().min_by_key(|runtime| runtime.metrics().num_alive_tasks()).expect("there are at least two"))
}

/// Runs heavy work where it delays neither JavaScript nor any reader.
pub async fn in_background<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|failure| {
        Err(failure.try_into_panic().map_or(Error::closed(), |payload| Error::panic(&*payload)))
    })
}

/// Milliseconds as JavaScript gives them, `Infinity` included.
pub fn millis(count: f64) -> Duration {
    Duration::try_from_secs_f64(count.max(0.0) / 1000.0).map_or(FOR_EVER, |duration| duration.min(FOR_EVER))
}

/// To the microsecond.
pub fn to_millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

/// The time in milliseconds, from an arbitrary start.
pub fn now() -> f64 {
    EPOCH.elapsed().as_secs_f64() * 1000.0
}

/// The moment at which `now` gives `time`.
pub fn instant(time: f64) -> Instant {
    *EPOCH + millis(time)
}

pub async fn sleep_until(moment: Instant) {
    tokio::time::sleep_until(moment.into()).await;
}

/// Happens at most once, and can be awaited by many: an abort, or the end of a JavaScript thread.
#[derive(Clone, Default)]
pub struct Latch(Arc<SetOnce<()>>);

impl Latch {
    pub fn set(&self) {
        let _ = self.0.set(());
    }

    pub async fn wait(&self) {
        self.0.wait().await;
    }
}
