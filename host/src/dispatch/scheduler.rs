//! Decides which threads do the work, so that long calls slow neither the socket nor short calls.
//!
//! A call that is likely to be quick starts on the socket's own thread, which saves two thread
//! switches. If it yields it moves to the prompt threads, and if it lasts, to those of low priority.

use std::future::poll_fn;
use std::io;
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;

use crate::system;

/// How long a call may run at normal priority. Waiting does not count.
const PROMPT_TIME: Duration = Duration::from_millis(100);
const MAX_THREADS: usize = 4;

#[derive(Clone)]
pub struct Scheduler {
    prompt: Handle,
    background: Handle,
}

/// Stops the task when whoever waits for it goes away.
struct Task<T>(JoinHandle<T>);

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Scheduler {
    /// The scheduler, and its threads, which stop when they are dropped.
    pub fn start() -> io::Result<(Self, [Runtime; 2])> {
        let threads = |name: &str, on_start: fn()| {
            Builder::new_multi_thread()
                .worker_threads(system::cores().clamp(2, MAX_THREADS))
                .thread_name(name)
                .on_thread_start(on_start)
                // One poll is a whole slice of fuel, so look for new work and timers after each.
                .global_queue_interval(1)
                .event_interval(1)
                .enable_all()
                .build()
        };
        let (prompt, background) =
            (threads("prompt", || {})?, threads("background", system::lower_thread_priority)?);
        Ok((
            Self { prompt: prompt.handle().clone(), background: background.handle().clone() },
            [prompt, background],
        ))
    }

    /// Runs `work` on this thread until it first yields. `None` if it panicked on another.
    pub async fn start_here<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let mut work = Box::pin(work);
        match futures::poll!(&mut work) {
            Poll::Ready(result) => Some(result),
            Poll::Pending => self.start_elsewhere(work).await,
        }
    }

    /// Keeps `work` off this thread. `None` if it panicked.
    pub async fn start_elsewhere<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let (mut work, background) = (Box::pin(work), self.background.clone());
        let mut task = Task(self.prompt.spawn(async move {
            let mut ran = Duration::ZERO;
            let promptly = poll_fn(|context| {
                let started = Instant::now();
                let polled = work.as_mut().poll(context);
                ran += started.elapsed();
                if polled.is_pending() && ran > PROMPT_TIME {
                    Poll::Ready(None)
                } else {
                    polled.map(Some)
                }
            });
            match promptly.await {
                None => (&mut Task(background.spawn(work)).0).await.ok(),
                result => result,
            }
        }));
        (&mut task.0).await.ok()?
    }

    /// Starts a task that lasts as long as the server, and may block for a moment now and then.
    pub fn spawn(&self, chore: impl Future<Output = ()> + Send + 'static) {
        self.prompt.spawn(chore);
    }
}
