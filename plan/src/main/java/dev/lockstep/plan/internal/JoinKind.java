package dev.lockstep.plan.internal;

/** Which sides of a join keep their rows that have no match. */
public enum JoinKind {
    INNER,
    LEFT,
    RIGHT,
    FULL;

    public static JoinKind of(boolean keepsLeft, boolean keepsRight) {
        return keepsLeft ? (keepsRight ? FULL : LEFT) : keepsRight ? RIGHT : INNER;
    }

    public boolean keepsLeft() {
        return this == LEFT || this == FULL;
    }

    public boolean keepsRight() {
        return this == RIGHT || this == FULL;
    }
}
