/** What `up` asks of a supervisor. */
export interface SandboxPlan {
  /** Absolute. */
  dir: string;
  /** The `kascade` script. */
  entry: string;
  services: boolean;
  kcp: boolean;
  /** Also runs `kascade console`, beside the services. */
  console?: boolean;
  /** The directory goes when the sandbox stops. */
  temporary?: boolean;
}

/** What a supervisor tells the process that started it. */
export type Report =
  | { type: 'progress'; line: string }
  | { type: 'up'; plan: SandboxPlan; already: boolean }
  | { type: 'failed'; message: string };

export const KCP_TENANTS = ['team-a', 'team-b'];
