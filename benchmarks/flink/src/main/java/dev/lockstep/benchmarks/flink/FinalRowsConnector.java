package dev.lockstep.benchmarks.flink;

import java.util.Set;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** Offers {@link FinalRowsSink} to SQL as {@code 'connector' = 'final-rows'}, for a table with a primary key. */
public final class FinalRowsConnector implements DynamicTableSinkFactory {
    private static final String NAME = "final-rows";
    private static final ConfigOption<String> PATH =
            ConfigOptions.key("path").stringType().noDefaultValue();

    private static final ConfigOption<Boolean> RETRACTS =
            ConfigOptions.key("retracts").booleanType().defaultValue(false);

    @Override
    public String factoryIdentifier() {
        return NAME;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(PATH, FactoryUtil.FORMAT);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(RETRACTS);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        FactoryUtil.TableFactoryHelper table = FactoryUtil.createTableFactoryHelper(this, context);
        EncodingFormat<SerializationSchema<RowData>> format =
                table.discoverEncodingFormat(SerializationFormatFactory.class, FactoryUtil.FORMAT);
        table.validate();
        return new TableSink(
                table.getOptions().get(PATH),
                table.getOptions().get(RETRACTS),
                format,
                context.getCatalogTable().getResolvedSchema());
    }

    private record TableSink(
            String path, boolean retracts, EncodingFormat<SerializationSchema<RowData>> format, ResolvedSchema schema)
            implements DynamicTableSink {
        /** Upserts spare Flink the old row of each update, which halves its output. */
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return retracts ? ChangelogMode.all() : ChangelogMode.upsert();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            DataType row = schema.toPhysicalRowDataType();
            return SinkV2Provider.of(new FinalRowsSink(
                    path,
                    format.createRuntimeEncoder(context, row),
                    (RowType) row.getLogicalType(),
                    schema.getPrimaryKeyIndexes()));
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return NAME;
        }
    }
}
