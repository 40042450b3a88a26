#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : pq_assert_failed(#condition, __FILE__, __LINE__))
#endif

#ifdef __cplusplus
extern "C"
#elif !defined static_assert
#define static_assert _Static_assert
#endif
__attribute__((noreturn)) void pq_assert_failed(const char *condition, const char *file, int line);
