package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.Recording.Message;
import dev.lockstep.flink.internal.job.JobSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What MySQL changes with no event fails the views that read it, and the job goes on. Apostrophes stand for quotes. */
class UnloggedChangesTest {
    private static final String VIEWS = """
            CREATE MATERIALIZED VIEW agents AS SELECT id FROM agent;
            CREATE MATERIALIZED VIEW amounts AS SELECT id, q FROM ticket;
            CREATE MATERIALIZED VIEW owners AS SELECT id, agent_id FROM ticket;
            """;
    private static final String TICKET = "{'id':1,'agent_id':%s,'q':%d}";

    private final Collected sink = new Collected();
    private final List<Message> messages = new ArrayList<>();
    private int gtid;

    @BeforeEach
    void insertRows() {
        change("agent", "c", null, "{'id':2}");
        change("ticket", "c", null, TICKET.formatted(2, 1));
    }

    private String source(String table) {
        return "'source':{'connector':'mariadb','db':'d','table':'%s','file':'bin.000001','pos':%d,'gtid':'0-1-%d'}"
                .formatted(table, 100 * gtid, gtid);
    }

    private void add(String topic, String value) {
        messages.add(new Message(topic, "", value.replace('\'', '"')));
    }

    private void change(String table, String op, String before, String after) {
        gtid++;
        add(
                "d." + table,
                "{'op':'%s','before':%s,'after':%s,%s,'transaction':{'id':'0-1-%d','total_order':1,'data_collection_order':1}}"
                        .formatted(op, before, after, source(table), gtid));
        add(
                Recording.MARKERS,
                "{'status':'END','id':'0-1-%d','event_count':1,'data_collections':[{'data_collection':'d.%s','event_count':1}]}"
                        .formatted(gtid, table));
    }

    private void run(String references) {
        Topics topics = new Topics(messages);
        topics.send(messages);
        String flow = "CREATE TABLE agent (id int PRIMARY KEY); CREATE TABLE ticket (id int PRIMARY KEY, agent_id int "
                + references + ", q int);" + VIEWS;
        Cluster.submit(
                        new JobSpec(
                                flow, "flow.sql", topics.url(), Map.of(), Topics.CONNECTOR, true, sink.destination()),
                        2)
                .awaitSuccess();
    }

    private String last(String view) {
        return sink.of(view).get(sink.of(view).size() - 1);
    }

    @ParameterizedTest
    @CsvSource({
        "REFERENCES agent ON DELETE SET NULL, SCHEMA_CHANGED at revision 3",
        "'', ROW_CONTRADICTED at revision 4"
    })
    void aColumnThatIsSetToNull(String references, String failure) {
        change("agent", "d", "{'id':2}", null);
        change("ticket", "u", TICKET.formatted(null, 1), TICKET.formatted(null, 2));
        run(references);

        assertThat(last("owners")).startsWith("failed with " + failure);
        assertThat(last("amounts")).contains("revision 4", "1 rows");
    }

    @ParameterizedTest
    @CsvSource({"REFERENCES agent ON DELETE CASCADE, VIEW_MAY_DIFFER at revision 3", "'', ROW_DUPLICATED at revision 4"
    })
    void aRowThatIsDeleted(String references, String failure) {
        change("agent", "d", "{'id':2}", null);
        change("ticket", "c", null, TICKET.formatted(null, 5));
        change("agent", "c", null, "{'id':3}");
        run(references);

        assertThat(last("amounts")).startsWith("failed with " + failure);
        assertThat(last("agents")).contains("revision 5", "1 rows");
    }

    @Test
    void aTableThatIsDropped() {
        gtid++;
        add("", "{'ddl':'DROP TABLE `ticket`'," + source("ticket") + "}");
        change("agent", "c", null, "{'id':3}");
        run("");

        assertThat(last("amounts")).startsWith("failed with SCHEMA_CHANGED at revision 3");
        assertThat(last("agents")).contains("2 rows");
    }
}
