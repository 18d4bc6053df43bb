package bench;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Each public method has one statement that is needless, missing or inside the wrong loop. */
public final class Store {
    private Store() {
    }

    public static long total(int[] prices) {
        int[] copy = prices.clone();
        Arrays.sort(copy);
        long total = 0;
        for (int price : copy) {
            total += price;
        }
        return total;
    }

    public static int longestName(List<String> names) {
        int longest = 0;
        for (String name : names) {
            String label = String.format("%-20s|%d", name, longest);
            longest = Math.max(longest, name.length());
        }
        return longest;
    }

    public static int distinctCodes(List<String> codes) {
        Set<String> seen = new HashSet<>();
        for (String code : codes) {
            seen.add(code);
            seen.addAll(new ArrayList<>(seen));
        }
        return seen.size();
    }

    public static String receipt(List<String> lines) {
        StringBuilder text = new StringBuilder();
        for (String line : lines) {
            text.append(line).append('\n');
            text.trimToSize();
        }
        return text.toString();
    }

    public static int inStock(int[] counts) {
        Map<Integer, Integer> positions = new TreeMap<>();
        int available = 0;
        for (int i = 0; i < counts.length; i++) {
            positions.put(counts[i], i);
            if (counts[i] > 0) {
                available++;
            }
        }
        return available;
    }

    public static int[] discounted(int[] prices) {
        int[] result = new int[prices.length];
        for (int i = 0; i < prices.length; i++) {
            Arrays.fill(result, i, result.length, 0);
            result[i] = prices[i] - prices[i] / 10;
        }
        return result;
    }

    public static int checkDigit(String code) {
        int sum = 0;
        BigInteger number = BigInteger.ZERO;
        for (int i = 0; i < code.length(); i++) {
            number = number.multiply(BigInteger.TEN).add(BigInteger.valueOf(code.charAt(i)));
            sum = (sum + code.charAt(i) * (i % 2 + 1)) % 10;
        }
        return sum;
    }

    public static boolean hasRefund(int[] amounts) {
        boolean found = false;
        for (int amount : amounts) {
            if (amount < 0) {
                found = true;
            }
        }
        return found;
    }

    public static int firstBlank(String[] fields) {
        int position = -1;
        for (int i = 0; i < fields.length; i++) {
            if (position < 0 && fields[i].isEmpty()) {
                position = i;
            }
        }
        return position;
    }

    public static boolean isAscending(int[] days) {
        boolean ascending = true;
        for (int i = 1; i < days.length; i++) {
            if (days[i - 1] > days[i]) {
                ascending = false;
            }
        }
        return ascending;
    }

    public static int repeatedOrders(int[] orders) {
        int repeated = 0;
        for (int i = 0; i < orders.length; i++) {
            boolean isRepeat = false;
            for (int j = 0; j < i; j++) {
                if (orders[j] == orders[i]) {
                    isRepeat = true;
                }
            }
            if (isRepeat) {
                repeated++;
            }
        }
        return repeated;
    }

    public static int primesUpTo(int last) {
        int primes = 0;
        for (int number = 2; number <= Math.min(last, 400); number++) {
            boolean isPrime = true;
            for (int divisor = 2; divisor < number; divisor++) {
                if (number % divisor == 0) {
                    isPrime = false;
                }
            }
            primes += isPrime ? 1 : 0;
        }
        return primes;
    }

    public static int indent(String line) {
        int spaces = 0;
        boolean isLeading = true;
        for (int i = 0; i < line.length(); i++) {
            if (line.charAt(i) != ' ') {
                isLeading = false;
            } else if (isLeading) {
                spaces++;
            }
        }
        return spaces;
    }

    public static List<Integer> ranked(int[] scores) {
        List<Integer> ranking = new ArrayList<>();
        for (int score : scores) {
            ranking.add(score);
            Collections.sort(ranking);
        }
        return ranking;
    }

    public static String joined(String[] words) {
        StringBuilder text = new StringBuilder();
        String result = "";
        for (String word : words) {
            text.append(word).append(',');
            result = text.toString();
        }
        return result;
    }

    public static long[] shares(int[] sales) {
        long[] shares = new long[sales.length];
        for (int i = 0; i < sales.length; i++) {
            long all = sum(sales);
            shares[i] = all == 0 ? 0 : 1000L * sales[i] / all;
        }
        return shares;
    }

    public static int[] countsByDigit(int[] codes) {
        int[] counts = new int[10];
        int[] result = new int[10];
        for (int code : codes) {
            counts[Math.floorMod(code, 10)]++;
            result = Arrays.stream(counts).map(count -> count * 2).toArray();
        }
        return result;
    }

    public static int commonest(int[] items) {
        Map<Integer, Integer> counts = new HashMap<>();
        int most = 0;
        for (int item : items) {
            counts.merge(item, 1, Integer::sum);
            most = largest(counts);
        }
        return most;
    }

    public static int matches(String[] names, String wanted) {
        int matches = 0;
        for (String name : names) {
            String key = reversed(wanted);
            if (name.length() == key.length()) {
                matches++;
            }
        }
        return matches;
    }

    public static long[] rowTotals(int[][] table) {
        long[] totals = new long[table.length];
        for (int row = 0; row < table.length; row++) {
            for (int column = 0; column < table[row].length; column++) {
                totals[row] = sum(table[row]);
            }
        }
        return totals;
    }

    private static long sum(int[] numbers) {
        long sum = 0;
        for (int number : numbers) {
            sum += number;
        }
        return sum;
    }

    private static int largest(Map<Integer, Integer> counts) {
        int largest = 0;
        for (int count : counts.values()) {
            largest = Math.max(largest, count);
        }
        return largest;
    }

    private static String reversed(String text) {
        return new StringBuilder(String.valueOf(text)).reverse().toString();
    }
}
