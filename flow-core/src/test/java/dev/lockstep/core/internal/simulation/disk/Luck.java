package dev.lockstep.core.internal.simulation.disk;

import java.util.Random;

/**
 * How one file or folder fares in a power cut. Each draws its own odds, because a fair coin for each change would
 * hardly ever keep or lose all of many, or all but one.
 */
record Luck(Random random, double survivalRate, double tearRate) {
    static Luck draw(Random random) {
        return switch (random.nextInt(4)) {
            case 0 -> new Luck(random, 0, 0);
            case 1 -> new Luck(random, 1, 0);
            default -> new Luck(random, random.nextDouble(), random.nextDouble());
        };
    }

    boolean spares() {
        return random.nextDouble() < survivalRate;
    }

    boolean tears() {
        return random.nextDouble() < tearRate;
    }
}
