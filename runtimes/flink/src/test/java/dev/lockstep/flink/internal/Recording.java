package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import dev.lockstep.testing.Tpch;
import dev.lockstep.testing.kafka.ScratchKafka;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** What a real Debezium sends for a story on a real PostgreSQL, and the revisions that the embedded engine makes of it. */
final class Recording {
    static final String MARKERS = "transaction";
    private static Recording usual;

    /** @param topic without the connector's prefix */
    record Message(String topic, String key, String value) {
        boolean isSnapshotRow() {
            return value != null && value.contains("\"op\":\"r\"");
        }
    }

    private final Story story;
    private final List<Message> messages = Collections.synchronizedList(new ArrayList<>());
    private final Topics topics;
    private final Map<String, List<String>> expected;

    Recording(Story story) {
        this.story = story;
        CompletableFuture<ScratchKafka> broker = CompletableFuture.supplyAsync(ScratchKafka::shared);
        try {
            record();
        } catch (SQLException | IOException e) {
            throw new IllegalStateException(e);
        }
        broker.join();
        topics = new Topics(messages);
        topics.send(messages);
        expected = Revisions.ofEmbeddedEngine(story.flow(), topics.url());
    }

    static synchronized Recording usual() {
        if (usual == null) {
            usual = new Recording(Story.of(1, 60, List.of(1, 3, 13, 18), 16));
        }
        return usual;
    }

    private void record() throws SQLException, IOException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(story.setup() + "; CREATE TABLE the_end (id int PRIMARY KEY)");
            Tpch.load(connection);
            AtomicReference<Throwable> failure = new AtomicReference<>();
            try (DebeziumEngine<ChangeEvent<String, String>> debezium = DebeziumEngine.create(
                            io.debezium.engine.format.Json.class)
                    .using(connector(database))
                    .using((succeeded, message, error) -> failure.set(error))
                    .notifying(event ->
                            messages.add(new Message(event.destination().substring(3), event.key(), event.value())))
                    .build()) {
                new Thread(debezium).start();
                awaitLast("\"snapshot\":\"last\"", failure);
                connection.setAutoCommit(false);
                for (String transaction : story.transactions()) {
                    statement.execute(transaction);
                    connection.commit();
                }
                database.execute("INSERT INTO the_end VALUES (1)");
                awaitLast("\"data_collection\":\"public.the_end\"", failure);
            }
        }
    }

    private void awaitLast(String text, AtomicReference<Throwable> failure) {
        Cluster.patiently().until(() -> {
            assertThat(failure.get()).doesNotThrowAnyException();
            return !messages.isEmpty()
                    && String.valueOf(messages.get(messages.size() - 1).value()).contains(text);
        });
    }

    private static Properties connector(ScratchDatabase database) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader("""
                name=story
                topic.prefix=db
                connector.class=io.debezium.connector.postgresql.PostgresConnector
                offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
                database.hostname=127.0.0.1
                database.port=%d
                database.user=postgres
                database.dbname=%s
                plugin.name=pgoutput
                slot.name=%2$s
                slot.drop.on.stop=true
                publication.autocreate.mode=filtered
                table.exclude.list=public.gone_.*
                provide.transaction.metadata=true
                skipped.operations=none
                decimal.handling.mode=string
                converter.schemas.enable=false
                converter.replace.null.with.default=false
                poll.interval.ms=20
                """.formatted(database.port(), database.name())));
        return properties;
    }

    Story story() {
        return story;
    }

    List<Message> messages() {
        return List.copyOf(messages);
    }

    /** Topics that hold all of it. */
    String url() {
        return topics.url();
    }

    Map<String, List<String>> expected() {
        return expected;
    }
}
