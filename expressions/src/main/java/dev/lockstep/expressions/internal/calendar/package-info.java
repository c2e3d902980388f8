/** PostgreSQL's calendar: arithmetic, fields, time zones and templates. Imports only the types and the errors. */
@NullMarked
package dev.lockstep.expressions.internal.calendar;

import org.jspecify.annotations.NullMarked;
