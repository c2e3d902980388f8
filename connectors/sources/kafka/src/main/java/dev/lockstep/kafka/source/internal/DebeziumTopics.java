package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.DistinctNotices;
import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceContext;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The topics of one Debezium connector. docs/reference/kafka-source.md gives the rules. */
public final class DebeziumTopics implements Source {
    private final TopicsUrl url;
    private final BrokerAccess brokers;
    private final ConnectorSettings settings;
    private final Notices notices;
    private @Nullable UnaryOperator<RecordSink> relay;

    public DebeziumTopics(TopicsUrl url, Map<String, Object> client, ConnectorSettings settings, Notices notices) {
        this.settings = settings;
        this.url = url;
        this.brokers = new BrokerAccess(url.servers(), client, notices);
        this.notices = new DistinctNotices(notices);
    }

    /** Puts a relay between the ordered records and their decoder, which may have them decoded elsewhere. Call it before the run. */
    public DebeziumTopics relayedBy(UnaryOperator<RecordSink> newRelay) {
        relay = newRelay;
        return this;
    }

    @Override
    public void run(SourceContext context, boolean untilIdle) {
        brokers.waitOutOutages(!untilIdle);
        brokers.reportTo(context.monitor());
        try {
            new TopicsRun(url, brokers, settings, context, relay, untilIdle, notices).run();
        } catch (BrokerAccess.Stopped e) {
            // The run was asked to stop, and has written its whole transactions on the way out.
        } catch (KafkaException e) {
            throw named(BrokerAccess.explain(e));
        } catch (LockstepException e) {
            throw named(e);
        } finally {
            brokers.closeAdmin();
        }
    }

    private LockstepException named(LockstepException error) {
        return error.code().facts().contains(Fact.SOURCE) ? error.with(Fact.SOURCE, url.name()) : error;
    }

    @Override
    public void stop() {
        brokers.stop();
    }

    @Override
    public void close() {
        stop();
    }
}
