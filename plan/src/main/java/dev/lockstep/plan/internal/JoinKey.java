package dev.lockstep.plan.internal;

/** A column of each side of a join, which must be equal. */
public record JoinKey(int left, int right, boolean nullsMatch) {}
