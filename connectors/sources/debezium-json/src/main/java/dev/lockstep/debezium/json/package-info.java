/** Debezium's JSON change events as an engine's source. Imports delta-format. */
@NullMarked
package dev.lockstep.debezium.json;

import org.jspecify.annotations.NullMarked;
