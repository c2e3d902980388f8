package dev.lockstep.core.internal.simulation.disk;

/** The death of the process that uses a {@link SimulatedDisk}. An error, so that the engine does not handle it. */
public final class Crash extends Error {
    private static final long serialVersionUID = 1L;

    Crash() {
        super("the simulated process has crashed");
    }
}
