#include "method/prototypes.h"

#include "base/random.h"
#include "base/softmax.h"
#include "method/assignment.h"

enum { K_MEANS_STEPS = 10, MOST_STEPS = 100 };
static const double LEAST_VARIANCE = 1e-6, TOLERANCE = 1e-3;

typedef struct {
    double mean[MOST_PROTOTYPES];
    double factor[MOST_PROTOTYPES][MOST_PROTOTYPES]; /* Cholesky's, of the covariance */
    double log_volume, log_share;
} Gaussian;

struct Prototypes {
    int size; /* the number of classes, of clusters and of dimensions */
    int cluster_of[MOST_PROTOTYPES];
    double lean;
    Gaussian clusters[];
};

typedef struct {
    const double *points;
    int count;
    double *shares; /* of each point in each cluster */
} Sample;

static double log_density(const Gaussian *gaussian, const double *point, int size) {
    double whitened[MOST_PROTOTYPES], distance = 0;
    for (int i = 0; i < size; i++) {
        double rest = point[i] - gaussian->mean[i];
        for (int j = 0; j < i; j++)
            rest -= gaussian->factor[i][j] * whitened[j];
        whitened[i] = rest / gaussian->factor[i][i];
        distance += whitened[i] * whitened[i];
    }
    return -distance / 2 - gaussian->log_volume;
}

static void factorise(Gaussian *gaussian, int size) {
    gaussian->log_volume = 0;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= i; j++) {
            double rest = gaussian->factor[i][j];
            for (int k = 0; k < j; k++)
                rest -= gaussian->factor[i][k] * gaussian->factor[j][k];
            gaussian->factor[i][j] =
                j < i ? rest / gaussian->factor[j][j] : sqrt(fmax(rest, 0) + LEAST_VARIANCE);
        }
        gaussian->log_volume += log(gaussian->factor[i][i]);
    }
}

/* A cluster that has lost its points stays where it is. */
static void estimate(Gaussian *gaussian, const Sample *sample, int cluster, int size, bool round) {
    double total = 0, sums[MOST_PROTOTYPES] = {0};
    for (size_t n = 0; n < (size_t)sample->count; n++) {
        total += sample->shares[n * size + cluster];
        for (int i = 0; i < size; i++)
            sums[i] += sample->shares[n * size + cluster] * sample->points[n * size + i];
    }
    if (total < 1e-9)
        return;
    for (int i = 0; i < size; i++)
        gaussian->mean[i] = sums[i] / total;
    if (round)
        return;
    memset(gaussian->factor, 0, sizeof gaussian->factor);
    for (size_t n = 0; n < (size_t)sample->count; n++) {
        const double *point = &sample->points[n * size], *mean = gaussian->mean;
        double share = sample->shares[n * size + cluster] / total;
        for (int i = 0; i < size; i++)
            for (int j = 0; j <= i; j++)
                gaussian->factor[i][j] += share * (point[i] - mean[i]) * (point[j] - mean[j]);
    }
    gaussian->log_share = log(total / sample->count);
    factorise(gaussian, size);
}

/* Shares each point among the clusters, or gives it `whole` to the likeliest. Returns the mean log-likelihood.
 */
static double share_points(const Prototypes *mixture, const Sample *sample, bool whole) {
    int size = mixture->size;
    double total = 0, log_sum;
    for (size_t n = 0; n < (size_t)sample->count; n++) {
        double *shares = &sample->shares[n * size];
        for (int k = 0; k < size; k++)
            shares[k] = mixture->clusters[k].log_share +
                        log_density(&mixture->clusters[k], &sample->points[n * size], size);
        int best = softmax(shares, size, &log_sum);
        for (int k = 0; whole && k < size; k++)
            shares[k] = k == best;
        total += log_sum;
    }
    return total / sample->count;
}

/* Round clusters at random points, moved by k-means, start the expectation-maximisation. */
static Prototypes *fit_once(const double *points, int count, int size, uint64_t key) {
    Prototypes *mixture = g_malloc0(sizeof(Prototypes) + size * sizeof(Gaussian));
    mixture->size = size;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    random_permutation(key, order, count);
    for (int k = 0; k < size; k++) {
        memcpy(mixture->clusters[k].mean, &points[(size_t)order[k % count] * size], size * sizeof(double));
        for (int i = 0; i < size; i++)
            mixture->clusters[k].factor[i][i] = 1;
    }
    g_autofree double *shares = g_new(double, (size_t)count *size);
    Sample sample = {points, count, shares};
    double last = -INFINITY;
    for (int step = -K_MEANS_STEPS; step < MOST_STEPS; step++) {
        double likelihood = share_points(mixture, &sample, step <= 0);
        for (int k = 0; k < size; k++)
            estimate(&mixture->clusters[k], &sample, k, size, step < 0);
        if (step > 1 && fabs(likelihood - last) < TOLERANCE)
            break;
        last = likelihood;
    }
    double gains[MOST_PROTOTYPES * MOST_PROTOTYPES];
    for (int class = 0; class < size; class ++)
        for (int k = 0; k < size; k++)
            gains[class * size + k] = mixture->clusters[k].mean[class];
    mixture->lean = assignment_solve(gains, size, mixture->cluster_of);
    return mixture;
}

Prototypes *prototypes_fit(const double *points, int count, int classes, int restarts, uint64_t seed) {
    Prototypes *best = NULL;
#pragma omp parallel for ordered schedule(dynamic)
    for (int restart = 0; restart < restarts; restart++) {
        Prototypes *fit = fit_once(points, count, classes, random_bits(seed, restart));
#pragma omp ordered
        {
            bool better = !best || fit->lean > best->lean;
            g_free(better ? best : fit);
            best = better ? fit : best;
        }
    }
    return best;
}

void prototypes_free(Prototypes *prototypes) {
    g_free(prototypes);
}

int prototypes_apply(const Prototypes *prototypes, const double *point, double *probabilities) {
    for (int class = 0; class < prototypes->size; class ++)
        probabilities[class] =
            log_density(&prototypes->clusters[prototypes->cluster_of[class]], point, prototypes->size);
    return softmax(probabilities, prototypes->size, &(double){0});
}
