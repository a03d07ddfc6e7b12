//! What the receiver of a prompt link tells its sender, as JSON in the other half of a `DoExchange`.

use std::time::Duration;

use arrow_flight::FlightData;
use futures::{Stream, stream};
use symbiote_service::{Ear, Feedback, Inbox, Tempo};
use tonic::Streaming;

/// The time between two messages that no paced source waits for.
const PAUSE: Duration = Duration::from_millis(20);

/// The first comes at once. Each is made only when the line takes it, so that none is stale.
pub fn tell(inbox: Inbox) -> impl Stream<Item = FlightData> {
    stream::unfold((inbox, None::<Feedback>), |(inbox, told)| async move {
        if let Some(told) = told {
            if inbox.tempo() != Tempo::Paced {
                tokio::time::sleep(PAUSE).await;
            }
            tokio::select! {
                () = inbox.outdates(&told) => {}
                () = inbox.closed() => return None,
            }
        }
        let feedback = inbox.feedback();
        let json = serde_json::to_vec(&feedback).expect("every key is a string");
        Some((FlightData::new().with_app_metadata(json), (inbox, Some(feedback))))
    })
}

/// Ends with the call, or at a message that is no feedback.
pub async fn heed((mut messages, ear): (Streaming<FlightData>, Ear)) {
    while let Ok(Some(message)) = messages.message().await
        && let Ok(feedback) = serde_json::from_slice(&message.app_metadata)
    {
        ear.hear(feedback);
    }
}
