package dev.lockstep.core.internal;

/** Waits for threads that use the store's files, which nothing may cut short. */
public final class Threads {
    private Threads() {}

    /** An interrupt is kept for the caller. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
