import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ALERTS_FILE, PROMTOOL } from '../src/alerts.ts';
import { runProgram } from '../src/command.ts';

const { rules } = parse(readFileSync(ALERTS_FILE, 'utf8')).groups[0];

/** An agent with nothing to tell: two watchers, and a copy that has a day of its grace period left. */
const healthy = {
  'watcher_shards{pod="a"}': 128,
  'watcher_shards{pod="b"}': 128,
  'watcher_backlog{pod="a"}': 600,
  'policy_backlog{}': 0,
  'executor_backlog{}': 0,
  'publisher_stalled{}': 0,
  'publisher_failing{published_resource="databases"}': 0,
  'policy_unreadable_events_total{}': 3,
  'executor_unreadable_events_total{}': 0,
  'oldest_pending_deletion_seconds{}': 900,
  'objects{set="main",standing="scheduled"}': 1,
  'objects{set="main",standing="held"}': 0,
  'failing_objects{set="main"}': 0,
  'budget_holds{set="main"}': 0,
  'recent_deletions{set="main",pod="a"}': 49,
  'recent_deletions{set="main",pod="b"}': 49,
  'deletion_burst_threshold{pod="a"}': 50,
  'deletion_burst_threshold{pod="b"}': 50,
  'set_ready{set="main",reason="Watching"}': 1,
  'set_ready{set="paused",reason="Suspended"}': 0,
  'set_ready{set="going",reason="Draining"}': 0,
  'next_grace_period_end_seconds{set="main"}': 86_400,
  'next_grace_period_end_seconds{set="paused"}': '+Inf',
};

const GONE = 'stale';
/** Each alert, the minutes that it takes to fire once these series have changed, and its summary. */
// biome-ignore format: a table
const cases = [
  ['KascadeWatcherDown', 5, { 'watcher_shards{pod="a"}': GONE, 'watcher_shards{pod="b"}': GONE }, 'No watcher of AGENT is running, so nothing is copied or released.'],
  ['KascadePolicyDown', 5, { 'policy_backlog{}': 'NaN' }, 'No policy replica of AGENT is running and connected to NATS.'],
  ['KascadeExecutorDown', 5, { 'executor_backlog{}': GONE }, 'No executor of AGENT is running and connected to NATS.'],
  ['KascadeShardsUneven', 5, { 'watcher_shards{pod="b"}': GONE }, 'The watchers of AGENT serve 128 shards instead of 256. Check their Leases.'],
  ['KascadeDeletionStuck', 5, { 'oldest_pending_deletion_seconds{}': 1200 }, 'A deleted source has waited 20m 0s for AGENT. Run kascade status.'],
  ['KascadeBudgetExhausted', 0, { 'budget_holds{set="main"}': 7 }, 'An exhausted deletion budget holds 7 copies in main. Run kascade status.'],
  ['KascadeDeletionBurst', 0, { 'recent_deletions{set="main",pod="b"}': 50 }, '50 copies in main were deleted or scheduled within 5 minutes.'],
  ['KascadeSetNotReady', 1, { 'set_ready{set="main",reason="Watching"}': GONE, 'set_ready{set="main",reason="ListFailed"}': 0 }, 'The set main is not ready. Run kascade status.'],
  ['KascadePublishFailing', 5, { 'publisher_stalled{}': 1 }, "A PublishedResource of AGENT is not applied. Read the publisher's log."],
  ['KascadePublishFailing', 5, { 'publisher_failing{published_resource="databases"}': 1 }, "A PublishedResource of AGENT is not applied. Read the publisher's log."],
  ['KascadeGracePeriodEnding', 0, { 'next_grace_period_end_seconds{set="main"}': 3600 }, 'A copy in main is deleted in 1h 0m 0s, unless it is restored or retained.'],
  ['KascadeHoldsWaiting', 30, { 'objects{set="main",standing="held"}': 2 }, '2 copies in main wait for kascade approve or kascade retain.'],
  ['KascadeObjectsFailing', 15, { 'failing_objects{set="main"}': 2 }, '2 objects in main cannot be synced. Run kascade status.'],
  ['KascadeSourcesHidden', 15, { 'objects{set="main",standing="hidden"}': 2 }, 'The sources of 2 copies in main cannot be seen.'],
  ['KascadeStrays', 60, { 'objects{set="main",standing="stray"}': 2 }, '2 copies in main wait for a prune that nobody has requested.'],
  ['KascadeBacklog', 15, { 'watcher_backlog{pod="b"}': 401 }, '1001 objects wait for AGENT. Add executors, unless an API server is the limit.'],
  ['KascadeUnreadableEvents', 0, { 'policy_unreadable_events_total{}': 4 }, 'AGENT has set events aside. Check that its services run the same version.'],
  ['KascadeUnreadableEvents', 0, { 'executor_unreadable_events_total{}': 1 }, 'AGENT has set events aside. Check that its services run the same version.'],
];

/** Longer than any alert takes, so that none can be about to fire. */
const HEALTHY_MINUTES = 70;

function seriesWith(changes, minutes) {
  return Object.entries({ ...healthy, ...changes }).map(([series, value]) => ({
    series: `kascade_${series.replace('{', '{agent="AGENT",')}`,
    values: [...Array(HEALTHY_MINUTES).fill(healthy[series] ?? '_'), ...Array(minutes + 1).fill(value)].join(' '),
  }));
}

function promtoolTestOf(alertname, minutes, changes, summary) {
  const firesAt = HEALTHY_MINUTES + minutes;
  const isOfSet = Object.keys(changes).some((series) => series.includes('set='));
  const { labels } = rules.find(({ alert }) => alert === alertname);
  const expected = {
    exp_labels: { ...labels, agent: 'AGENT', ...(isOfSet && { set: 'main' }) },
    exp_annotations: { summary },
  };
  return {
    interval: '1m',
    input_series: seriesWith(changes, minutes),
    alert_rule_test: [{ eval_time: `${firesAt}m`, alertname, exp_alerts: [expected] }],
    promql_expr_test: [
      { eval_time: `${firesAt - 1}m`, expr: 'count(ALERTS{alertstate="firing"})', exp_samples: [] },
      { eval_time: `${firesAt}m`, expr: 'count(ALERTS)', exp_samples: [{ labels: '{}', value: 1 }] },
    ],
  };
}

test('every alert has a case', () => {
  expect(new Set(cases.map(([alert]) => alert))).toEqual(new Set(rules.map(({ alert }) => alert)));
});

describe.skipIf(!PROMTOOL)('by promtool', () => {
  test.each(cases)('%s alone fires, after %i minutes and no sooner', async (...given) => {
    const dir = mkdtempSync(join(tmpdir(), 'kascade-alerts-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const file = join(dir, 'test.json');
    writeFileSync(file, JSON.stringify({ rule_files: [ALERTS_FILE], tests: [promtoolTestOf(...given)] }));
    const { code, stdout, stderr } = await runProgram(PROMTOOL, ['test', 'rules', file]);
    expect(code, stdout + stderr).toBe(0);
  });
});
