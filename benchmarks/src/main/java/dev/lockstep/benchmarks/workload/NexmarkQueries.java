package dev.lockstep.benchmarks.workload;

import static dev.lockstep.benchmarks.workload.NexmarkTables.AUCTION;
import static dev.lockstep.benchmarks.workload.NexmarkTables.BID;
import static dev.lockstep.benchmarks.workload.NexmarkTables.PERSON;

import java.util.List;
import java.util.Set;

/** Nexmark's joins and aggregations. The id of a bid breaks ties, so that each has one right answer. */
public final class NexmarkQueries {
    private static final String IN_TIME =
            "FROM auction JOIN bid ON a_id = b_auction AND b_time BETWEEN a_time AND a_expires";
    private static final String BID_COLUMNS = "b_auction, b_bidder, b_price, b_channel, b_url, b_time, b_extra";
    private static final String AUCTION_COLUMNS =
            "a_item, a_description, a_initial, a_reserve, a_time, a_expires, a_seller, a_category, a_extra";
    private static final String BY_DAY = "CAST(b_time AS date)";
    private static final String BIDS = inBands("*", "bids");
    private static final String PEOPLE_AND_AUCTIONS =
            inBands("DISTINCT b_bidder", "bidders") + ", " + inBands("DISTINCT b_auction", "auctions");

    public static final List<Query> ALL = List.of(
            query(3, List.of(PERSON, AUCTION), "a_id", """
                    SELECT p_name, p_city, p_state, a_id FROM auction JOIN person ON a_seller = p_id
                    WHERE a_category = 10 AND p_state IN ('OR', 'ID', 'CA')"""),
            query(
                    4,
                    List.of(AUCTION, BID),
                    "a_category",
                    "SELECT a_category, AVG(closing) AS mean FROM (SELECT a_category, MAX(b_price) AS closing "
                            + IN_TIME + " GROUP BY a_id, a_category) closed GROUP BY a_category"),
            query(
                    9,
                    List.of(AUCTION, BID),
                    "a_id",
                    ranked("a_id, " + AUCTION_COLUMNS + ", " + BID_COLUMNS, "a_id", "b_price DESC, b_id", IN_TIME, 1)),
            query(
                    15,
                    List.of(BID),
                    "b_day",
                    "SELECT %1$s AS b_day, %2$s, %3$s FROM bid GROUP BY %1$s"
                            .formatted(BY_DAY, BIDS, PEOPLE_AND_AUCTIONS)),
            query(
                    16,
                    List.of(BID),
                    "b_channel,b_day",
                    "SELECT b_channel, %1$s AS b_day, MAX(b_time) AS latest, %2$s, %3$s FROM bid GROUP BY b_channel, %1$s"
                            .formatted(BY_DAY, BIDS, PEOPLE_AND_AUCTIONS)),
            query(17, List.of(BID), "b_auction,b_day", """
                    SELECT b_auction, %1$s AS b_day, %2$s,
                      MIN(b_price) AS lowest, MAX(b_price) AS highest, AVG(b_price) AS mean, SUM(b_price) AS total
                    FROM bid GROUP BY b_auction, %1$s""".formatted(BY_DAY, BIDS)),
            query(
                    18,
                    List.of(BID),
                    "b_bidder,b_auction",
                    ranked(BID_COLUMNS, "b_bidder, b_auction", "b_time DESC", "FROM bid", 1)),
            query(
                    19,
                    List.of(BID),
                    "b_auction,place",
                    ranked(BID_COLUMNS, "b_auction", "b_price DESC, b_id", "FROM bid", 10)),
            query(
                    20,
                    List.of(AUCTION, BID),
                    "b_id",
                    "SELECT b_id, %s, %s FROM bid JOIN auction ON b_auction = a_id WHERE a_category = 10"
                            .formatted(BID_COLUMNS, AUCTION_COLUMNS)));

    private NexmarkQueries() {}

    private static Query query(int number, List<Table> tables, String key, String sql) {
        return new Query("nexmark_q" + number, tables, sql, List.of(key.split(",", -1)), Set.of("mean"));
    }

    /** A count of all bids, and of those in each of three bands of price. */
    private static String inBands(String counted, String name) {
        return """
                COUNT(%1$s) AS all_%2$s,
                COUNT(%1$s) FILTER (WHERE b_price < 100) AS low_%2$s,
                COUNT(%1$s) FILTER (WHERE b_price >= 100 AND b_price < 10000) AS middle_%2$s,
                COUNT(%1$s) FILTER (WHERE b_price >= 10000) AS high_%2$s""".formatted(counted, name);
    }

    private static String ranked(String columns, String partition, String order, String from, int places) {
        return """
                SELECT %1$s%6$s FROM (
                  SELECT %1$s, ROW_NUMBER() OVER (PARTITION BY %2$s ORDER BY %3$s) AS place %4$s
                ) ranked WHERE place <= %5$d""".formatted(columns, partition, order, from, places, places > 1 ? ", place" : "");
    }
}
