/** The source behind {@code DebeziumAdapter}, which takes its records from a user's own DebeziumEngine. */
@NullMarked
package dev.lockstep.debezium.json.internal.adapter;

import org.jspecify.annotations.NullMarked;
