package dev.lockstep.spi.function;

/**
 * A named and typed parameter or column, as {@code SqlType.BIGINT.column("id")} gives it.
 *
 * @param name by which a {@link dev.lockstep.format.Row} gives its value
 * @param type its SQL type
 */
public record SqlColumn(String name, SqlType<?> type) {}
