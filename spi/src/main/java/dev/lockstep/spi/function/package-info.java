/**
 * The contracts of Java code that SQL can call: a {@link dev.lockstep.spi.function.ScalarFunction}, a {@link
 * dev.lockstep.spi.function.RetractingAggregate} and a {@link dev.lockstep.spi.function.StatefulOperator}. Start at {@link
 * dev.lockstep.spi.function.UserFunction}, which states the rules that all three share.
 */
@NullMarked
package dev.lockstep.spi.function;

import org.jspecify.annotations.NullMarked;
