/** A process that runs points until its parent goes. A full disk is the one fault that it expects. */
import { type Job, runPoint } from './point.ts';

process.on('message', (job: Job) => {
  try {
    process.send!(runPoint(job));
  } catch (error) {
    const { errno, message } = error as NodeJS.ErrnoException;
    if (errno === undefined) throw error;
    process.send!({ errno, message });
  }
});
