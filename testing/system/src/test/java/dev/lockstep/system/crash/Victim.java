package dev.lockstep.system.crash;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A process that a test kills. {@code -Drounds=N} makes such tests longer, and {@code -Dseed=N} repeats their choices. */
public enum Victim {
    ENGINE,
    WORKER,
    BROKER;

    public static final long SEED = Long.getLong("seed", System.nanoTime());

    /** The victims of every round, in a random order. */
    public static List<Victim> shuffled(Random random, Victim... round) {
        List<Victim> victims = new ArrayList<>();
        Collections.nCopies(Integer.getInteger("rounds", 1), List.of(round)).forEach(victims::addAll);
        Collections.shuffle(victims, random);
        System.out.println("Seed " + SEED + " kills " + victims);
        return victims;
    }
}
