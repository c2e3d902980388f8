package dev.lockstep.flink.internal.job;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Tells NullAway that Flink calls this method before any other, so that it may give fields their first values. */
@Target(ElementType.METHOD)
public @interface Initializer {}
