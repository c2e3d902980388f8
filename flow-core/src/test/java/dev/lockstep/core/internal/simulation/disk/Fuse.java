package dev.lockstep.core.internal.simulation.disk;

/** Counts mutations, and knows whether the process lives and at which mutation it will die. */
final class Fuse {
    private static final long NEVER = -1;

    private long mutations;
    private long fatalMutation = NEVER;
    private boolean blown;
    private int process;
    private Runnable hook = () -> {};
    private boolean inHook;

    void arm(long n) {
        if (n < 1) {
            throw new IllegalArgumentException("the next mutation is number 1, not " + n);
        }
        fatalMutation = mutations + n;
    }

    void blow() {
        blown = true;
    }

    boolean isBlown() {
        return blown;
    }

    /** Starts the next process, with no crash ahead of it. */
    void replace() {
        blown = false;
        fatalMutation = NEVER;
        process++;
    }

    int process() {
        return process;
    }

    long mutations() {
        return mutations;
    }

    void setHook(Runnable hook) {
        this.hook = hook;
    }

    void checkAlive() {
        checkAlive(process);
    }

    void checkAlive(int caller) {
        if (blown || caller != process) {
            throw new Crash();
        }
    }

    /** Admits a mutation that happens wholly or not at all. */
    void mutate() {
        beginMutation();
        checkAlive();
    }

    /** Admits a mutation even if it blows the fuse, so that the caller can apply a part before it dies. */
    void beginMutation() {
        int caller = process;
        checkAlive(caller);
        runHook();
        checkAlive(caller);
        blown = ++mutations == fatalMutation;
    }

    private void runHook() {
        if (!inHook) {
            inHook = true;
            try {
                hook.run();
            } finally {
                inHook = false;
            }
        }
    }
}
