import { messageOf } from '../model/text.ts';
import type { Progress } from './api.ts';
import { CONSOLE_LIMITS } from './limits.ts';

/** Slow work that any tab may ask for. It runs once at a time, and its latest outcome is kept. */
export class Job<T> {
  progress: Progress<T> = { running: false };

  constructor(private readonly work: () => Promise<T>) {}

  /** False when it is running, or has only just run. */
  start(): boolean {
    const { running, at = 0 } = this.progress;
    if (running || Date.now() - at < CONSOLE_LIMITS.rerunMs) return false;
    this.progress = { ...this.progress, running: true };
    void this.work()
      .then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      )
      .then((outcome) => {
        this.progress = { running: false, at: Date.now(), ...outcome };
      });
    return true;
  }
}
