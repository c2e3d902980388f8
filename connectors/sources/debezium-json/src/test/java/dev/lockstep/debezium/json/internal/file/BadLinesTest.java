package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.begin;
import static dev.lockstep.debezium.json.internal.Events.end;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.debezium.json.internal.Events.json;
import static dev.lockstep.debezium.json.internal.Events.lines;
import static dev.lockstep.debezium.json.internal.Events.markedInsert;
import static dev.lockstep.format.error.ErrorCode.EVENT_MALFORMED;
import static dev.lockstep.format.error.ErrorCode.EVENT_TOO_LARGE;
import static dev.lockstep.format.error.ErrorCode.FILE_UNREADABLE;
import static dev.lockstep.format.error.ErrorCode.ROW_NOT_FOUND;
import static dev.lockstep.format.error.ErrorCode.ROW_UNIDENTIFIED;
import static dev.lockstep.format.error.ErrorCode.VALUE_INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BadLinesTest extends EventFileFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    hello                                                        | not JSON
                    {'before':null,,}                                            | not JSON
                    {'before':null,'after':{'id':                                | ends before its JSON
                    {'before':null,'after':{'name':'cut                          | ends before
                    [1]                                                          | must be a JSON object
                    42                                                           | must be a JSON object
                    {}                                                           | has no op
                    {'id':1,'name':'flattened'}                                  | has no op
                    {'op':'x'}                                                   | not one of
                    {'op':['c']}                                                 | must not be an object or an array
                    {'status':'BEGIN'}                                           | has no id
                    {'status':'END','id':'8:1','event_count':'one'}              | must be an integer
                    {'op':'c','after':'{}','source':{'table':'items'}}           | after must be
                    {'op':'c','after':null,'source':{'table':'items'}}           | no row in after
                    {'op':'c','after':{'id':2}}                                  | names no table
                    {'op':'c','after':{'id':2,'id':3},'source':{'table':'items'}} | a field twice
                    {'schema':{'fields':7},'payload':{'op':'c','source':{'table':'items'}}} | Kafka Connect
                    """)
    void aBadLineStopsTheRunAndKeepsAllBeforeIt(String line, String cause) {
        LockstepException error =
                refusal(EVENT_MALFORMED, 5, begin(7), markedInsert(7, 1), end(7, 1), "", json(line), insert(9, 9));

        assertThat(error).hasMessageContaining(cause);
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"));
    }

    @Test
    void anUnreadableLineClosesNoInferredTransactionAndCanBeMended() throws IOException {
        refusal(EVENT_MALFORMED, 3, insert(7, 1), insert(8, 2), "oops");
        assertThat(store.transactions()).containsExactly("snapshot", "7");

        write("");
        run(insert(7, 1), insert(8, 2), insert(8, 3));
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"), List.of("+2 a", "+3 a"));
    }

    @Test
    void aBadValueLosesItsOwnTransactionOnly() {
        String bad = event("c", "null", "{'id':'two'}", ",'txId':8");
        LockstepException error = refusal(VALUE_INVALID, 2, insert(7, 1), bad);

        assertThat(error.facts()).containsEntry(Fact.TABLE, "items").containsEntry(Fact.COLUMN, "id");
        assertThat(store.transactions()).containsExactly("snapshot", "7");
    }

    @Test
    void aLastLineThatIsCutShortIsBad() throws IOException {
        write(lines(insert(7, 1)) + insert(7, 2).substring(0, 30));
        assertThat(refusal(EVENT_MALFORMED, 2)).hasMessageContaining("ends before its JSON");
        assertThat(store.transactions()).containsExactly("snapshot");
    }

    @Test
    void aFaultInARecordOfSeveralLinesIsPlacedFromItsFirst() {
        assertThat(refusal(EVENT_MALFORMED, 2, insert(7, 1), "{", json("'op':'c',"), "  oops"))
                .hasMessageContaining("the line 2 further down")
                .hasMessageContaining("at byte 3");
    }

    static Stream<Arguments> pastALimit() {
        String fields =
                IntStream.rangeClosed(0, 16_384).mapToObj(i -> "'f" + i + "':0").collect(Collectors.joining(","));
        return Stream.of(
                arguments(named("fields", "{" + fields + "}"), EVENT_TOO_LARGE, "too many fields"),
                arguments(named("name", "{'" + "n".repeat(1024) + "':0}"), EVENT_TOO_LARGE, "name is too long"),
                arguments(named("nesting", "{'id':" + "[".repeat(1_000_000)), EVENT_MALFORMED, "500 deep"),
                arguments(named("number", "{'id':" + "1".repeat(200_001) + "}"), EVENT_MALFORMED, "200000 characters"));
    }

    @ParameterizedTest
    @MethodSource("pastALimit")
    void aRecordPastALimitIsRefused(String row, ErrorCode code, String cause) {
        assertThat(refusal(code, 1, event("c", "null", row, ""))).hasMessageContaining(cause);
    }

    @Test
    void theEnginesErrorsGainFileAndLine() {
        String delete = event("d", item(5, "x"), "null", ",'txId':8");
        refusal(ROW_NOT_FOUND, 3, insert(7, 1), insert(8, 2), delete);
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"));
    }

    @Test
    void aDeleteMustNameItsRow() {
        LockstepException error = refusal(ROW_UNIDENTIFIED, 2, insert(7, 1), event("d", "null", "null", ",'txId':8"));
        assertThat(error.facts()).containsEntry(Fact.TABLE, "items");
    }

    @Test
    void nullIsNoValueOfANotNullColumn() {
        LockstepException error = refusal(VALUE_INVALID, 1, event("c", "null", "{'id':null}", ""));
        assertThat(error.facts()).containsEntry(Fact.COLUMN, "id");
    }

    @Test
    void textMustBeUtf8() throws IOException {
        byte[] line = event("c", "null", item(1, "##"), "").getBytes(UTF_8);
        int at = new String(line, UTF_8).indexOf('#');
        line[at] = (byte) 0xC0;
        line[at + 1] = (byte) 0x80;
        Files.write(file, line);

        assertThat(catchThrowableOfType(LockstepException.class, this::run).facts())
                .containsEntry(Fact.LINE, "1");
        assertThat(store.rows(0)).isEmpty();
    }

    @Test
    void aMissingFileOrAFolderIsUnreadable() {
        for (Path path : List.of(file.resolveSibling("absent"), file.getParent())) {
            LockstepException error =
                    catchThrowableOfType(LockstepException.class, () -> EventFile.of(path, notices::add));
            assertThat(error.code()).isEqualTo(FILE_UNREADABLE);
            assertThat(error.facts()).containsEntry(Fact.FILE, path.toString());
        }
    }
}
