package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.postgres.source.internal.row.TextRowAligner;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.util.Properties;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * Takes the place of Debezium's converter for text, which invents values for nulls and marks an unchanged value with a
 * text that a real one could have. {@link RelationMessageRewriter} calls every column text, so each field of a record then holds
 * what PostgreSQL printed, or null.
 */
public final class CellConverter implements CustomConverter<SchemaBuilder, RelationalColumn> {
    @Override
    public void configure(Properties settings) {}

    @Override
    public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        registration.register(
                SchemaBuilder.string().optional(),
                sent -> UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(sent)
                        ? TextRowAligner.UNCHANGED
                        : sent);
    }
}
