const reminderSeconds = 15;

/** Prints each step of a long job, and a sign of life while one lasts. */
export async function withProgress<T>(
  job: (step: (text: string) => void) => Promise<T>,
): Promise<T> {
  let stepStarted = Date.now();
  const reminder = setInterval(() => {
    console.log(`  still at it (${Math.round((Date.now() - stepStarted) / 1000)} s)`);
  }, reminderSeconds * 1000);
  try {
    return await job((text) => {
      stepStarted = Date.now();
      reminder.refresh();
      console.log(text);
    });
  } finally {
    clearInterval(reminder);
  }
}
