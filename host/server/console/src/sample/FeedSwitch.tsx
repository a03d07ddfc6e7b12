import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { streams } from "../shell/overview";
import { feeding, feedProblem, resumeFeed, samplesAmong, startFeed, stopFeed } from "./feed";

export function FeedSwitch(): VNode | null {
  const hasStreams = samplesAmong(streams.value).length > 0;
  useEffect(() => {
    if (hasStreams) resumeFeed();
  }, [hasStreams]);
  if (!hasStreams) return null;
  return (
    <div class="feed">
      <label class="row">
        <span class="grows">Feed sample traffic</span>
        <input
          type="checkbox"
          checked={feeding.value !== null}
          onChange={feeding.value ? stopFeed : startFeed}
        />
      </label>
      <small>
        {feedProblem.value ? `Stopped: ${feedProblem.value.message}` : "Made up by this tab"}
      </small>
    </div>
  );
}
