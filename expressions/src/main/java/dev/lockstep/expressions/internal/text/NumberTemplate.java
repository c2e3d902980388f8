package dev.lockstep.expressions.internal.text;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.FormatSymbols;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A template of {@code to_char} for numbers, such as {@code FM9,990.00}.
 *
 * <p>Each 9, 0 and the point is a slot. A number is first laid out as a text for each slot, with the sign attached to
 * the first visible slot or to the last. The other items then go between the slots.
 */
public final class NumberTemplate {
    private static final String KEYWORDS = "EEEE|FM|MI|PL|PR|RN|SG|SP|TH|[BCDGLSV]";
    private static final Pattern ITEM = Pattern.compile(
            "(?<keyword>[09.,]|" + KEYWORDS + "|" + KEYWORDS.toLowerCase(Locale.ROOT)
                    + ")|\"(?<quoted>(?:[^\"\\\\]++|\\\\.?)*+)\"?|(?:\\\\(?=\"))?(?<character>.)",
            Pattern.DOTALL);

    private static final int MAX_LENGTH = 1000;

    /** A keyword in one letter, or a blank for text that stands for itself. */
    private record Item(char code, String written) {}

    private final List<Item> items = new ArrayList<>();
    private final String codes;
    private final String wholeSlots;
    private final String fractionSlots;
    private final boolean padded;
    private final boolean signTrails;
    private final boolean hasLocalPoint;
    private final FormatSymbols symbols;

    public NumberTemplate(String template, FormatSymbols symbols) {
        this.symbols = symbols;
        require(template.length() <= MAX_LENGTH, "more than " + MAX_LENGTH + " characters");
        for (Matcher item = ITEM.matcher(template); item.find(); ) {
            String keyword = item.group("keyword");
            String quoted = item.group("quoted");
            items.add(
                    keyword != null
                            ? new Item(code(keyword.toUpperCase(Locale.ROOT)), keyword)
                            : new Item(
                                    ' ',
                                    quoted == null ? item.group("character") : quoted.replaceAll("(?s)\\\\(.)", "$1")));
        }
        codes = items.stream().map(item -> String.valueOf(item.code())).collect(Collectors.joining());
        String[] slots = codes.replaceAll("[^09.]", "").split("\\.", -1);
        wholeSlots = slots[0];
        fractionSlots = slots.length > 1 ? slots[1] : "";
        hasLocalPoint = items.stream()
                .anyMatch(item -> item.code() == '.' && !item.written().equals("."));
        padded = !has('F');
        signTrails = codes.matches(".*[09.].*S.*");
        require(slots.length <= 2, "more than one decimal point");
        require(!wholeSlots.isEmpty(), "a lack of digits before the point");
        require(codes.replaceAll("[^S<+±-]", "").length() <= 1, "more than one sign");
        require(!codes.matches(".*([09.].*S|<).*[09.].*"), "S among the digits, or PR before one,");
    }

    private static char code(String keyword) {
        require(!List.of("EEEE", "RN", "V", "B", "C", "SP").contains(keyword), keyword);
        return switch (keyword) {
            case "D" -> '.';
            case "G" -> ',';
            case "MI" -> '-';
            case "PL" -> '+';
            case "SG" -> '±';
            case "PR" -> '<';
            default -> keyword.charAt(0);
        };
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw ErrorCode.VALUE_INVALID.error(otherwise + " is not supported in a template for numbers");
        }
    }

    /** The keys of the {@link FormatSymbols} that it writes. */
    public Set<String> symbolKeys() {
        return items.stream()
                .filter(item -> item.code() != ' ')
                .map(this::symbolKey)
                .collect(Collectors.toSet());
    }

    private String symbolKey(Item item) {
        String keyword = item.written().toUpperCase(Locale.ROOT);
        return keyword.equals("G") && hasLocalPoint ? FormatSymbols.GROUP_BESIDE_DECIMAL : keyword;
    }

    public String write(Number numeric) {
        if (!(numeric instanceof BigDecimal exact)) {
            return write(numeric.doubleValue(), Integer.MAX_VALUE);
        }
        BigDecimal rounded = exact.setScale(fractionSlots.length(), RoundingMode.HALF_UP);
        return write(rounded.signum() < 0, rounded.abs().toPlainString(), fractionSlots.length());
    }

    /** Decimals beyond the digits that a float is sure to have are left out. */
    public String write(double value, int sureDigits) {
        if (!Double.isFinite(value)) {
            String word = Double.toString(Math.abs(value));
            return write(value < 0, word, Texts.clamp((long) sureDigits - word.length(), 0, fractionSlots.length()));
        }
        BigDecimal exact = new BigDecimal(Math.abs(value));
        int decimals = Texts.clamp(
                (long) sureDigits - exact.setScale(0, RoundingMode.HALF_EVEN).precision(), 0, fractionSlots.length());
        return write(
                Math.copySign(1, value) < 0,
                exact.setScale(decimals, RoundingMode.HALF_EVEN).toPlainString(),
                decimals);
    }

    private String write(boolean negative, String unsigned, int decimals) {
        boolean overflows = unsigned.split("\\.", -1)[0].length() > wholeSlots.length();
        String digits = overflows ? "#".repeat(wholeSlots.length()) + "." + "#".repeat(decimals) : unsigned;
        Iterator<String> slots = slots(negative, digits, decimals).iterator();
        StringBuilder text = new StringBuilder();
        boolean afterDigit = false;
        for (Item item : items) {
            if ("09.".indexOf(item.code()) < 0) {
                boolean isOrdinal = !negative && !overflows && !has('.');
                text.append(
                        item.code() == 'T'
                                ? (isOrdinal ? Ordinals.ending(digits, item.written()) : "")
                                : between(item, negative, afterDigit));
            } else if (slots.hasNext()) {
                String slot = slots.next();
                afterDigit =
                        slot.chars().anyMatch(character -> character == '#' || Character.isLetterOrDigit(character));
                text.append(slot);
            } else if (padded || item.code() != '9' || !digits.contains(".")) {
                // Where the digits of a float run out, so does PostgreSQL's result.
                break;
            }
        }
        return text.toString();
    }

    /** Fewer than the template has, if the digits run out. */
    private List<String> slots(boolean negative, String digits, int decimals) {
        String[] parts = digits.split("\\.", -1);
        String fraction = parts.length > 1 ? parts[1] : "";
        int shownDecimals = padded
                ? fraction.length()
                : Math.max(fraction.replaceFirst("0+$", "").length(), fractionSlots.lastIndexOf('0') + 1);
        int firstDigit = wholeSlots.length() - parts[0].length();
        int firstShown = wholeSlots.contains("0") ? Math.min(firstDigit, wholeSlots.indexOf('0')) : firstDigit;
        if (parts[0].equals("0") && !wholeSlots.contains("0") && decimals > 0 && shownDecimals > 0) {
            firstShown++;
        }
        List<String> slots = new ArrayList<>();
        for (int i = 0; i < wholeSlots.length(); i++) {
            slots.add(
                    i < firstShown ? blank() : i < firstDigit ? "0" : String.valueOf(parts[0].charAt(i - firstDigit)));
        }
        if (has('.') && parts.length > 1) {
            slots.add(hasLocalPoint ? symbols.get("D", 0) : ".");
        }
        for (int i = 0; i < fraction.length(); i++) {
            slots.add(i < shownDecimals ? String.valueOf(fraction.charAt(i)) : "");
        }
        slots.set(firstShown, leadingSign(negative) + slots.get(firstShown));
        if (!has('.') || parts.length > 1) {
            slots.set(slots.size() - 1, slots.get(slots.size() - 1) + trailingSign(negative));
        }
        return slots;
    }

    private String leadingSign(boolean negative) {
        if (has('-') || has('±') || signTrails) {
            return "";
        }
        if (has('S')) {
            return localSign(negative);
        }
        return negative ? (has('<') ? "<" : "-") : blank();
    }

    private String trailingSign(boolean negative) {
        if (has('<')) {
            return negative ? ">" : blank();
        }
        return signTrails ? localSign(negative) : "";
    }

    private String localSign(boolean negative) {
        return symbols.get("S", negative ? 1 : 0);
    }

    private String between(Item item, boolean negative, boolean afterDigit) {
        return switch (item.code()) {
            case ' ' -> item.written();
            case ',' -> {
                String separator = item.written().equals(",") ? "," : symbols.get(symbolKey(item), 0);
                yield afterDigit ? separator : blank().repeat(separator.codePointCount(0, separator.length()));
            }
            case 'L' -> symbols.get("L", 0);
            case '-' -> negative ? "-" : blank();
            case '+' -> negative ? blank() : "+";
            case '±' -> negative ? "-" : "+";
            default -> "";
        };
    }

    private String blank() {
        return padded ? " " : "";
    }

    private boolean has(char code) {
        return codes.indexOf(code) >= 0;
    }
}
