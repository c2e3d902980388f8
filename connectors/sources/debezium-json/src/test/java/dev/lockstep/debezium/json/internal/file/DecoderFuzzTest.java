package dev.lockstep.debezium.json.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.RecordParser;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Recordings with random faults end in rows or in a catalogued error. {@code -Dseeds=N} tries more of them. */
class DecoderFuzzTest extends EventFileFixture {
    private static final int SEEDS = Integer.getInteger("seeds", 600);
    private static final List<String> SHOPS =
            List.of("pg-shop.schemaless", "pg-shop-1.9.schemaless", "mysql-shop.schemaless", "statements/2.7");
    private static final Pattern VALUE = Pattern.compile("(?<=:)(\"[^\"]*+\"|[-\\w.]++)");
    private static final List<String> ODD_VALUES = List.of(Events.json("""
            null true 0 -1 1.5 1e400 -1e-400 1e2147483648 2147483647 -2147483648 9223372036854775807 -9223372036854775808
            999999999999999999 -999999999999999999 99999999999999999999 '' '-' '.' '=' '====' 'A===' 'é' '\\u0000' '\\ud800' 'NaN'
            '1e99999999999' 'P' 'P99999999999Y' 'Z' '+9999999-12-31' '-9999999-01-01T00:00:00Z' '24:00:00' '1:' ':' '٣:٣'
            '1:99999999999999999999' '0-1-1' 'file=a.1,pos=1' '[' '[\\'' 'BEGIN' 'END' 'r' 'u' 'd' 't' 'm' 'first' 'last' 'incremental'
            'truncate' 'RENAME/**/TABLE(' '1.' '__debezium_unavailable_value' [] [null] [[1]] ['a'] {} {'scale':2147483647,'value':'AQ=='}
            {'scale':-2147483648,'value':'AQ=='} {'year':999999999,'month':1,'day':1}""").split("\\s+"));
    private static final List<Map<String, String>> SETTINGS = List.of(
            Map.of(),
            Map.of("snapshot.mode", "always", "absent.fields", "null", "message.key.columns", ".*:id"),
            Map.of(
                    "time.precision.mode",
                    "connect",
                    "binary.handling.mode",
                    "hex",
                    "decimal.handling.mode",
                    "precise"));

    private final Set<ErrorCode> seen = EnumSet.noneOf(ErrorCode.class);

    @Test
    void anyFaultEndsInRowsOrInACataloguedError() throws IOException {
        List<List<String>> recordings = new ArrayList<>();
        for (String name : SHOPS) {
            recordings.add(
                    RecordingsTest.resource(name + ".jsonl").lines().limit(30).toList());
        }
        for (String mode : ModesTest.MODES) {
            recordings.add(ModesTest.recording(mode, true));
            recordings.add(ModesTest.recording(mode, false));
        }
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            int recording = random.nextBoolean() ? random.nextInt(SHOPS.size()) : random.nextInt(recordings.size());
            List<String> records = spoiled(recordings.get(recording), random);
            store = recording < SHOPS.size()
                    ? RecordingsTest.shop(Type.of(Kind.TIMESTAMPTZ))
                    : new MemoryStore(ModesTest.TABLE);
            store.useScratch(file.getParent());
            settings = ConnectorSettings.of(SETTINGS.get(random.nextInt(SETTINGS.size())));
            Files.write(file, saved(records, random));

            survives(seed, this::run);
            store.tables().forEach(table -> store.want(table.number(), table.relation()));
            survives(seed, this::run);
            survives(seed, this::define);
            for (String record : records) {
                survives(
                        seed,
                        () -> new RecordParser()
                                .headerOf(record.getBytes(UTF_8))
                                .time());
            }
        }
        assertThat(seen)
                .contains(
                        ErrorCode.EVENT_MALFORMED,
                        ErrorCode.EVENT_OUT_OF_ORDER,
                        ErrorCode.VALUE_INVALID,
                        ErrorCode.VALUE_OUT_OF_RANGE);
    }

    private void define() {
        try (EventFile source = EventFile.of(file, notices::add).writtenWith(settings)) {
            source.catalog().orElseThrow().find(RelationName.of("modes"));
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    private void survives(int seed, Step step) throws IOException {
        try {
            step.run();
        } catch (LockstepException e) {
            assertThat(e.code().errorClass())
                    .as("seed %d: %s", seed, e.report())
                    .isNotEqualTo(ErrorClass.BUG);
            seen.add(e.code());
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed, e);
        }
        notices.clear();
    }

    private static List<String> spoiled(List<String> usable, Random random) {
        List<String> records = new ArrayList<>(usable);
        for (int faults = 1 + random.nextInt(3); faults > 0; faults--) {
            int at = random.nextInt(records.size());
            String record = records.get(at);
            switch (random.nextInt(9)) {
                case 0 -> records.remove(at);
                case 1 -> records.add(random.nextInt(records.size()), record);
                case 2 -> Collections.swap(records, at, random.nextInt(records.size()));
                case 3 -> records.set(at, record.substring(0, random.nextInt(record.length() + 1)));
                default -> records.set(at, withOddValue(record, random));
            }
        }
        return records;
    }

    private static String withOddValue(String record, Random random) {
        int from = random.nextBoolean() ? 0 : Math.max(0, record.indexOf("\"payload\""));
        List<MatchResult> values =
                VALUE.matcher(record).region(from, record.length()).results().toList();
        if (values.isEmpty()) {
            return record;
        }
        MatchResult value = values.get(random.nextInt(values.size()));
        return record.substring(0, value.start())
                + ODD_VALUES.get(random.nextInt(ODD_VALUES.size()))
                + record.substring(value.end());
    }

    private static byte[] saved(List<String> records, Random random) throws IOException {
        List<SavedFormsTest.Form> forms = List.of(
                SavedFormsTest.Form.WINDOWS,
                SavedFormsTest.Form.ARRAY_ON_ONE_LINE,
                SavedFormsTest.Form.UTF_16_LITTLE,
                SavedFormsTest.Form.GZIP);
        byte[] bytes = forms.get(random.nextBoolean() ? 0 : random.nextInt(forms.size()))
                .save(records);
        switch (random.nextInt(8)) {
            case 0 -> bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            case 1 -> bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
            default -> {}
        }
        return bytes;
    }
}
