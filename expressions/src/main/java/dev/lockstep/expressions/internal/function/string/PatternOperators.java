package dev.lockstep.expressions.internal.function.string;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.BOOLEAN;
import static dev.lockstep.expressions.internal.ValueType.BYTEA;
import static dev.lockstep.expressions.internal.ValueType.CHAR;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.UTF8;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.regex.Regex;
import dev.lockstep.expressions.internal.regex.SimilarPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** LIKE, ILIKE, SIMILAR TO and the match of a regular expression. Unlike other functions, they see a char's blanks. */
public final class PatternOperators {
    private PatternOperators() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>(List.of(
                define("like_escape", TEXT, TEXT)
                        .returns(UTF8, in -> LikePattern.withStandardEscape(in.bytes(0), in.bytes(1))),
                define("similar_to_escape", TEXT, TEXT)
                        .withDefaults("\\")
                        .returns(TEXT, in -> SimilarPattern.toRegex(in.text(0), in.text(1)))));
        for (boolean wanted : List.of(true, false)) {
            String not = wanted ? "" : "!";
            all.add(like(
                    define(not + "~~", BYTEA, BYTEA),
                    wanted,
                    (in, index) -> ByteFunctions.asText(in, index).getBytes(UTF_8)));
            for (ValueType<?> subject : List.of(TEXT, CHAR)) {
                all.add(like(define(not + "~~", subject, TEXT), wanted, Arguments::bytes));
                all.add(like(
                                define(not + "~~*", subject, TEXT),
                                wanted,
                                (in, index) ->
                                        in.letters().lower(in.text(index)).getBytes(UTF_8))
                        .needing(CallLocale.Need.CASE));
                all.add(regex(define(not + "~", subject, TEXT), wanted, ""));
                all.add(regex(define(not + "~*", subject, TEXT), wanted, "i"));
            }
        }
        return all;
    }

    private static Overload like(Signature signature, boolean wanted, BiFunction<Arguments, Integer, byte[]> read) {
        return signature
                .returns(
                        BOOLEAN,
                        in -> LikePattern.matches(
                                        read.apply(in, 0),
                                        read.apply(in, 1),
                                        in.locale().order())
                                == wanted)
                .needing(CallLocale.Need.LIKENESS)
                .totalIf(operands -> isWellFormed(operands.get(1)));
    }

    private static boolean isWellFormed(Expression pattern) {
        return pattern instanceof Expression.Literal literal
                && literal.value() instanceof byte[] text
                && (text.length == 0 || text[text.length - 1] != '\\');
    }

    private static Overload regex(Signature signature, boolean wanted, String options) {
        Function<Arguments, Regex> regex = in -> in.parsed(
                1,
                Regex.class,
                pattern -> Regex.of(pattern, options, in.locale().casing()));
        return signature
                .returns(BOOLEAN, in -> regex.apply(in).occursIn(in.text(0)) == wanted)
                .checking(regex, 1)
                .needing(CallLocale.Need.EXACTNESS)
                .needing(CallLocale.Need.CASE, operands -> !options.isEmpty() || RegexFunctions.mayReadLocale(operands))
                .total();
    }
}
