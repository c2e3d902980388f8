package dev.lockstep.flink.internal;

import dev.lockstep.flink.internal.compute.LayerOperator;
import dev.lockstep.flink.internal.exchange.Parcel;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.publish.Publisher;
import dev.lockstep.flink.internal.source.RunDecoder;
import dev.lockstep.flink.internal.source.RunSource;
import dev.lockstep.flink.internal.state.Shards;
import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Lays a flow out as Flink operators. All views share one chain of layers, so their number adds no tasks. */
public final class Topology {
    private static final TypeInformation<byte[]> BYTES = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
    private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(1);

    private Topology() {}

    /** Adds the job to an environment, or refuses it. Nothing is connected yet. */
    public static void build(JobSpec job, StreamExecutionEnvironment flink) {
        StagedFlow flow = job.staged();
        job.topics().close();
        JobSpec.Destination destination = job.destination();
        String sink = destination.sink().name();
        flink.configure(settings(flink.getConfiguration()));
        if (flink.getParallelism() > Shards.COUNT) {
            throw ErrorCode.BAD_ARGUMENT.error("the parallelism can be at most " + Shards.COUNT);
        }

        DataStream<byte[]> parcels = flink.fromSource(
                        new RunSource(job), WatermarkStrategy.noWatermarks(), "assemble", BYTES)
                .uid("assemble")
                .forceNonParallel()
                .rebalance()
                .transform("decode", BYTES, new RunDecoder(job))
                .uid("decode")
                .setMaxParallelism(Shards.COUNT);
        for (int layer = 0; layer <= flow.lastLayer(); layer++) {
            String name = layer == 0 ? "tables" : "layer " + layer;
            parcels = parcels.keyBy(Parcel::addressOf, Types.INT)
                    .transform(name, BYTES, new LayerOperator(job, layer))
                    .uid(name)
                    .setMaxParallelism(Shards.COUNT);
        }
        parcels.keyBy(Parcel::addressOf, Types.INT)
                .transform("publish", BYTES, new Publisher(job))
                .uid("publish")
                .setDescription("publish to " + sink)
                .forceNonParallel();
    }

    private static Configuration settings(ReadableConfig given) {
        Configuration settings = new Configuration();
        fix(given, settings, ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
        fix(given, settings, CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.EXACTLY_ONCE);
        fix(given, settings, CheckpointingOptions.ENABLE_UNALIGNED, false);
        fix(given, settings, CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, true);
        suggest(given, settings, CheckpointingOptions.CHECKPOINTING_INTERVAL, CHECKPOINT_INTERVAL);
        suggest(
                given,
                settings,
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);

        // The cleaner opens the JDK's classes by reflection, and nothing here needs cleaning.
        settings.set(PipelineOptions.CLOSURE_CLEANER_LEVEL, ExecutionConfig.ClosureCleanerLevel.NONE);
        return settings;
    }

    private static <T> void suggest(ReadableConfig given, Configuration settings, ConfigOption<T> option, T value) {
        settings.set(option, given.getOptional(option).orElse(value));
    }

    private static <T> void fix(ReadableConfig given, Configuration settings, ConfigOption<T> option, T value) {
        suggest(given, settings, option, value);
        if (!settings.get(option).equals(value)) {
            throw ErrorCode.BAD_ARGUMENT.error("the job needs -D" + option.key() + "=" + value);
        }
    }
}
