/** PostgreSQL's calendar: arithmetic on dates and intervals, their fields, time zones, and the templates of {@code to_char}. */
@NullMarked
package dev.lockstep.expressions.internal.calendar;

import org.jspecify.annotations.NullMarked;
