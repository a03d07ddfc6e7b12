import type { VNode } from "preact";
import { streams } from "../shell/overview";
import { feeding, feedProblem, samplesAmong, startFeed, stopFeed } from "./feed";

export function FeedSwitch(): VNode | null {
  if (samplesAmong(streams.value).length === 0) return null;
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
