package dev.lockstep.debezium.json.internal.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordParserTest {
    private final RecordParser parser = new RecordParser();

    private RecordHeader headerOf(String value) {
        return parser.headerOf(Events.json(value).getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id':1,'name':'Ada'}",
                "{'id':1,'source':'web','op':'c'}",
                "{'op':'c','ts_ms':'noon'}",
                "{'op':'u','id':{}}",
                "{'op':'c','id':1}",
                "{'schema':{},'payload':{'value':7}}"
            })
    void aFlattenedRowIsRefusedAsSuchWhateverItsColumnsAreCalled(String value) {
        assertThatThrownBy(() -> headerOf(value)).hasMessageContaining("flattened");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'op':'c','source':{'table':'t'", "[1]", " ", "{'op':'x','source':{'table':'t'}}"})
    void aBrokenEnvelopeIsMalformed(String value) {
        assertThatThrownBy(() -> headerOf(value))
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.EVENT_MALFORMED));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{'schema':null,'payload':null}", "{'ts_ms':7}"})
    void tombstonesAndHeartbeatsAreOfNoKind(String value) {
        assertThat(headerOf(value).kind()).isEqualTo(RecordHeader.Kind.NONE);
    }

    @Test
    void aRecordHasNothingOfTheOneBefore() {
        RecordHeader end = headerOf(
                "{'status':'END','id':'7:900','event_count':3,'data_collections':[{'data_collection':'a.b','event_count':3}]}");
        RecordHeader truncate = headerOf(
                "{'op':'t','source':{'connector':'mysql','db':'a','table':'b','file':'log.000002','pos':154,'ts_ms':5}}");
        RecordHeader insert = headerOf("{'op':'c','after':{},'source':{'schema':'c','table':'d','lsn':950}}");

        assertThat(end.tableCounts()).isEqualTo(Map.of("a.b", 3L));
        assertThat(end.lsn()).isEqualTo(900);
        assertThat(truncate.transaction()).isEqualTo("file=log.000002,pos=154");
        assertThat(truncate.time()).isEqualTo(Instant.ofEpochMilli(5));
        assertThat(insert)
                .isEqualTo(new RecordHeader(
                        RecordHeader.Kind.CHANGE,
                        false,
                        null,
                        950,
                        0,
                        0,
                        0,
                        null,
                        "c.d",
                        0,
                        0,
                        false,
                        false,
                        0,
                        0,
                        Map.of()));
    }
}
