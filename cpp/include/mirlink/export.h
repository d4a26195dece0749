#pragma once

#if !defined(MIRLINK_SHARED)
#define MIRLINK_API
#elif !defined(_WIN32)
#define MIRLINK_API __attribute__((visibility("default")))
#elif defined(mirlink_core_EXPORTS)
#define MIRLINK_API __declspec(dllexport)
#else
#define MIRLINK_API __declspec(dllimport)
#endif
