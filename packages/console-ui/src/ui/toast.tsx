import { ToneIcon } from './notice.tsx';
import './toast.css';

/** Says that something is done, and fades. Its region is always there, so that screen readers announce it. */
export function Toast({ message }: { message: string | undefined }) {
  return (
    <div className="toast-region" role="status">
      {message && (
        <div className="toast cluster">
          <ToneIcon tone="good" />
          {message}
        </div>
      )}
    </div>
  );
}
