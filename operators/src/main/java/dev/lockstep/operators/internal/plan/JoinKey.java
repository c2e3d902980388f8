package dev.lockstep.operators.internal.plan;

/** A column of each side of a join, which must be equal. */
public record JoinKey(int left, int right, boolean nullsMatch) {}
