/** What proves who the client is. The certificate and its key are in PEM. */
export interface Login {
  authorization?: string;
  cert?: string;
  key?: string;
  /** In ms since the epoch. Without it, the login is good until a server rejects it. */
  expires?: number;
}

/** Gets a new login from outside the kubeconfig. */
export type LoginSource = () => Promise<Login>;

export const bearer = (token: string | undefined): string | undefined => (token ? `Bearer ${token.trim()}` : undefined);
