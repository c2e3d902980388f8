package dev.lockstep.benchmarks.workload;

import dev.lockstep.benchmarks.workload.Table.Column;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Nexmark's auction site. Of 50 events, one is a new person, three are auctions and the rest are bids. Half of the bids
 * go to a hot auction and most come from a hot bidder, and both move on. A row follows from its event's number alone.
 */
final class NexmarkTables {
    private static final long EVENTS_AT_SCALE_ONE = 5_000_000;
    private static final int CYCLE = 50;
    private static final int AUCTIONS_PER_CYCLE = 3;
    private static final int OPEN_AUCTIONS = 100;
    private static final int ACTIVE_PEOPLE = 1000;
    private static final long MILLIS_PER_EVENT = 250;
    private static final LocalDateTime START = LocalDateTime.parse("2026-01-01T00:00:00");
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final List<String> CITIES = List.of("Bend", "Boise", "Kent", "Phoenix", "Portland", "Redmond");
    private static final List<String> CHANNELS = List.of("app", "mail", "search", "social");

    static final Table PERSON = table(
            "person",
            NexmarkTables::person,
            "p_id bigint",
            "p_name varchar(40)",
            "p_email varchar(60)",
            "p_card varchar(20)",
            "p_city varchar(20)",
            "p_state varchar(2)",
            "p_time timestamp(3)",
            "p_extra varchar(400)");
    static final Table AUCTION = table(
            "auction",
            NexmarkTables::auction,
            "a_id bigint",
            "a_item varchar(20)",
            "a_description varchar(100)",
            "a_initial numeric(12,2)",
            "a_reserve numeric(12,2)",
            "a_time timestamp(3)",
            "a_expires timestamp(3)",
            "a_seller bigint",
            "a_category integer",
            "a_extra varchar(400)");
    static final Table BID = table(
            "bid",
            NexmarkTables::bid,
            "b_id bigint",
            "b_auction bigint",
            "b_bidder bigint",
            "b_price numeric(12,2)",
            "b_channel varchar(20)",
            "b_url varchar(100)",
            "b_time timestamp(3)",
            "b_extra varchar(400)");
    static final List<Table> ALL = List.of(PERSON, AUCTION, BID);

    private NexmarkTables() {}

    /** Inserts the rows of some of the tables, in the order of their events. */
    static void replay(List<Table> tables, double scaleFactor, Consumer<Change> consumer) {
        Set<String> names = tables.stream().map(Table::name).collect(Collectors.toSet());
        events(scaleFactor).filter(event -> names.contains(tableOf(event))).forEachOrdered(event -> {
            String table = tableOf(event);
            consumer.accept(new Change(
                    table,
                    null,
                    table.equals("bid") ? bid(event) : table.equals("auction") ? auction(event) : person(event)));
        });
    }

    private static LongStream events(double scaleFactor) {
        return LongStream.range(0, Math.round(EVENTS_AT_SCALE_ONE * scaleFactor));
    }

    private static String tableOf(long event) {
        return event % CYCLE == 0 ? "person" : event % CYCLE <= AUCTIONS_PER_CYCLE ? "auction" : "bid";
    }

    private static Table table(String name, LongFunction<Map<String, Object>> row, String... definitions) {
        List<Column> columns = Stream.of(definitions)
                .map(column ->
                        new Column(column.substring(0, column.indexOf(' ')), column.substring(column.indexOf(' ') + 1)))
                .toList();
        return new Table(
                name,
                columns,
                List.of(columns.get(0).name()),
                scaleFactor -> events(scaleFactor)
                        .filter(event -> tableOf(event).equals(name))
                        .mapToObj(row),
                Optional.empty());
    }

    private static Map<String, Object> person(long event) {
        SplittableRandom random = new SplittableRandom(event);
        return PERSON.row(
                event / CYCLE,
                letters(random, 14),
                letters(random, 12) + "@example.com",
                letters(random, 19),
                CITIES.get(random.nextInt(CITIES.size())),
                STATES.get(random.nextInt(STATES.size())),
                time(event),
                letters(random, 120));
    }

    private static Map<String, Object> auction(long event) {
        SplittableRandom random = new SplittableRandom(event);
        BigDecimal initial = price(random);
        long lifetime = 1 + random.nextLong(2L * OPEN_AUCTIONS * CYCLE / AUCTIONS_PER_CYCLE);
        return AUCTION.row(
                event / CYCLE * AUCTIONS_PER_CYCLE + event % CYCLE - 1,
                letters(random, 12),
                letters(random, 50),
                initial,
                initial.add(price(random)),
                time(event),
                time(event + lifetime),
                somebody(event, random),
                10 + random.nextInt(5),
                letters(random, 380));
    }

    private static Map<String, Object> bid(long event) {
        SplittableRandom random = new SplittableRandom(event);
        long newest = (event / CYCLE + 1) * AUCTIONS_PER_CYCLE - 1;
        long auction =
                random.nextBoolean() ? hot(newest) : newest - random.nextLong(Math.min(newest + 1, OPEN_AUCTIONS));
        String channel = random.nextBoolean()
                ? CHANNELS.get(random.nextInt(CHANNELS.size()))
                : "channel-" + random.nextInt(10_000);
        return BID.row(
                event,
                auction,
                somebody(event, random),
                price(random),
                channel,
                "https://example.com/" + letters(random, 30),
                time(event),
                letters(random, 60));
    }

    private static long somebody(long event, SplittableRandom random) {
        long newest = event / CYCLE;
        return random.nextInt(4) > 0 ? hot(newest) : newest - random.nextLong(Math.min(newest + 1, ACTIVE_PEOPLE));
    }

    private static long hot(long newest) {
        return newest / 100 * 100;
    }

    /** From one to a million, evenly on a logarithmic scale. */
    private static BigDecimal price(SplittableRandom random) {
        return BigDecimal.valueOf(Math.round(100 * StrictMath.pow(10, 6 * random.nextDouble())), 2);
    }

    private static String time(long event) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(START.plus(Duration.ofMillis(event * MILLIS_PER_EVENT)));
    }

    private static String letters(SplittableRandom random, int count) {
        return new String(random.ints(count, 'a', 'z' + 1).toArray(), 0, count);
    }
}
