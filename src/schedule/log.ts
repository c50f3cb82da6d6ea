export type Level = 'info' | 'warn' | 'error';

export type Log = (level: Level, event: string, fields?: Record<string, unknown>) => void;

export const logToStdout: Log = (level, event, fields) => {
  process.stdout.write(`${JSON.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`);
};
